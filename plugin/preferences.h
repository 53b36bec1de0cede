#pragma once

#include "plugin/procedure.h"

/* Returns the procedure that sets the device and the memory budget. */
MrProcedure mr_preferences_procedure_new (void);
