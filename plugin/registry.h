/* The list of the plug-in's procedures. gimp2/main.c and gimp3/main.c register and call them. */
#pragma once

#include "plugin/procedure.h"

/* Returns a static array of MrProcedures; the first call initializes GEGL. A GIMP with editable
 * filters adds the operations to the menu itself, and the Workbench is then the one menu entry
 * for the preview dialog. */
const GPtrArray *mr_list_procedures (void);

/* Returns NULL if there is no procedure called `name`. */
const MrProcedure *mr_find_procedure (const char *name);
