/* The description of a PDB procedure and of one call to it, independent of the GIMP version.
 * plugin/registry.h lists the procedures. */
#pragma once

#include "plugin/gimp-compat.h"

#define MR_MENU_PATH "<Image>/Filters/Multires"
#define MR_IMAGE_TYPES "RGB*, GRAY*"
#define MR_AUTHORS "The Multires authors"
#define MR_LICENSE "LGPL-3.0-or-later"
#define MR_YEAR "2027"

typedef struct MrProcedure MrProcedure;

typedef enum
{
  MR_PROCEDURE_INPUT_NONE,
  MR_PROCEDURE_INPUT_DRAWABLE,
  MR_PROCEDURE_INPUT_LAYERS
} MrProcedureInput;

typedef enum
{
  MR_PROCEDURE_OUTPUT_NONE,
  MR_PROCEDURE_OUTPUT_LAYER,
  MR_PROCEDURE_OUTPUT_TRANSFORMS /* layers, and a 3×3 matrix for each */
} MrProcedureOutput;

/* Descriptions of the return values, for the procedure browser. */
#define MR_LAYER_BLURB "The new layer"
#define MR_LAYERS_BLURB "The layers that are now aligned, top first, the reference among them"
#define MR_MATRICES_BLURB                                                                          \
  "Nine numbers for each of them, row by row: its move, as gimp-item-transform-matrix takes it"

typedef struct
{
  const MrProcedure *procedure;
  GimpRunMode mode;
  MrGimpImage image;
  MrGimpDrawable drawable;    /* for MR_PROCEDURE_INPUT_DRAWABLE */
  GArray *selected_drawables; /* MrGimpDrawables, for MR_PROCEDURE_INPUT_LAYERS */
  GArray *arguments;          /* one GValue per argument; only non-interactive calls read them */
  GArray *result_layers;      /* MrGimpLayers to return */
  GArray *result_matrices;    /* doubles to return, nine for each layer */
} MrPdbCall;

struct MrProcedure
{
  char *name;
  const char *menu_label; /* NULL for no menu entry */
  const char *blurb, *help;
  const char *operation; /* if not NULL, determines `name` and `blurb` */
  MrProcedureInput input;
  MrProcedureOutput output;
  GPtrArray *arguments; /* GParamSpecs of doubles, ints, booleans and strings */
  gboolean (*run) (const MrPdbCall *call, GError **error);
};

/* Returns a new string for the procedure browser with the blurb, range and default of `spec`. */
char *mr_describe_argument (GParamSpec *spec);

/* Returns a new array with a GParamSpec for each setting of `operation`. An enum property becomes a
 * string argument that takes the value's nick. */
GPtrArray *mr_create_operation_arguments (const char *operation);

/* Returns a call whose arguments are initialized to their default values. */
MrPdbCall mr_pdb_call_new (const MrProcedure *procedure, GimpRunMode mode);
void mr_pdb_call_clear (MrPdbCall *call);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC (MrPdbCall, mr_pdb_call_clear)

GValue *mr_pdb_call_get_argument (const MrPdbCall *call, guint index);

/* Returns NULL if the procedure has no argument called `name`. */
const GValue *mr_pdb_call_find_argument (const MrPdbCall *call, const char *name);

/* Returns a new filter node of the procedure's operation with the call's arguments as its settings,
 * or NULL if an argument is invalid. */
GeglNode *mr_pdb_call_create_filter_node (const MrPdbCall *call, GError **error);

/* An MrProgressFunc for GIMP's progress bar. */
void mr_gimp_update_progress (double fraction);

/* Validates the arguments and runs the procedure. Sets `error` on every failure except
 * cancellation. */
GimpPDBStatusType mr_pdb_call_run (const MrPdbCall *call, GError **error);

/* Sets `error` to G_IO_ERROR_CANCELLED and returns FALSE. Used when the user cancels a dialog. */
gboolean mr_set_cancelled_error (GError **error);
