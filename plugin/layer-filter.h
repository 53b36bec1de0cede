#pragma once

#include "plugin/procedure.h"

/* Returns the procedure for the multi-layer filter `operation`. */
MrProcedure mr_layer_procedure_new (const char *operation);
