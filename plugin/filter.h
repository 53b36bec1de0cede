#pragma once

#include "plugin/procedure.h"

/* Returns the procedure for the single-input filter `operation`. */
MrProcedure mr_filter_procedure_new (const char *operation);

/* Returns the procedure whose dialog offers every single-input filter. */
MrProcedure mr_workbench_procedure_new (void);
