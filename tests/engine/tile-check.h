/* Tells from a run's last kernel call, which writes the sink, whether the run was tiled. */
#pragma once

#include "core/call.h"

/* Returns true if `call` writes some pixels, but not a whole plane. */
static inline bool
is_partial_write (const MrKernelArguments *call)
{
  bool has_written = false;

  for (const MrView *view = call->writes; view < call->writes + MR_MAX_WRITES; view++)
    {
      if (mr_rect_is_empty (view->rect))
        continue;
      if (view->rect.width >= view->width && view->rect.height >= view->height)
        return false;
      has_written = true;
    }
  return has_written;
}
