/* Runs a chain of filters over pages. Thread-safe. */
#pragma once

#include "model/batch/page.h"

typedef struct MrPageFilter MrPageFilter;

/* `chain` must outlive the result. */
MrPageFilter *mr_page_filter_new (const GPtrArray *chain);
void mr_page_filter_free (MrPageFilter *filter);
G_DEFINE_AUTOPTR_CLEANUP_FUNC (MrPageFilter, mr_page_filter_free)

/* run_count is the number of similar pages that will be filtered, which decides whether starting a
 * GPU pays. Extra channels are left as they are. */
gboolean mr_page_filter_apply (MrPageFilter *filter, MrPage *page, guint run_count, GError **error);
