#pragma once

#include "plugin/procedure.h"

/* Returns the procedure that applies a serialized filter chain to one drawable. */
MrProcedure mr_apply_procedure_new (void);
