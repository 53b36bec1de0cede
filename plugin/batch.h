#pragma once

#include "plugin/procedure.h"

/* Returns the procedure that applies a filter chain to many files. */
MrProcedure mr_batch_procedure_new (void);
