/* Normalizes a level by its weight, and fills pixels of weight 0 from the next coarser level. See
 * gaussian-pyramid.h. */
#pragma once

#include "filters/common/params.h"
#include "kernel/span.h"

MR_SPAN_KERNEL (fill)
{
  const MrView *weighted = &call->reads[MR_FILL_READ_WEIGHTED], *filled = &call->writes[0];
  MrRow weights;

  mr_span_load_row (span, weighted, filled->channels, 0, 0, 0, &weights);
  const bool needs_coarser =
      call->read_count > MR_FILL_READ_COARSER && mr_span_find_min (span, &weights) == 0;
  for (int c = 0; c < filled->channels; c++)
    {
      MrRow values, expanded;
      MrFloatVector result[MR_SPAN_VECTOR_COUNT];

      mr_span_load_row (span, weighted, c, 0, 0, 0, &values);
      if (c >= MR_GET_PARAMS (MrFillParams, call)->weighted_count)
        MR_FOR_EACH (i, span.count)
          result[i] = mr_row_get (&values, i, 0);
      else
        {
          if (needs_coarser)
            mr_span_expand (span, &call->reads[MR_FILL_READ_COARSER], c, &expanded);
          MR_FOR_EACH (i, span.count)
            result[i] = mr_normalize_or_fill (
                mr_row_get (&values, i, 0), mr_row_get (&weights, i, 0),
                needs_coarser ? mr_row_get (&expanded, i, 0) : mr_splat (0.0f));
        }
      mr_span_store (span, filled, c, result);
    }
}
