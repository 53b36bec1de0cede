/* A plug-in that reads a layer and writes it back, as one undo step. Its time is the lower bound
 * for any filter's procedure, and the baseline of time-procedures. */
#include <libgimp/gimp.h>

#define PROCEDURE_NAME "plug-in-copy"

#define COPY_DRAWABLE(drawable)                                                                    \
  G_STMT_START                                                                                     \
  {                                                                                                \
    gegl_init (NULL, NULL);                                                                        \
    copy_and_unref_buffers (gimp_drawable_get_buffer (drawable),                                   \
                            gimp_drawable_get_shadow_buffer (drawable));                           \
    gimp_drawable_merge_shadow (drawable, TRUE);                                                   \
  }                                                                                                \
  G_STMT_END

static void
copy_and_unref_buffers (GeglBuffer *source, GeglBuffer *target)
{
  gegl_buffer_copy (source, NULL, GEGL_ABYSS_NONE, target, NULL);
  gegl_buffer_flush (target);
  g_object_unref (target);
  g_object_unref (source);
}

#if GIMP_MAJOR_VERSION >= 3
typedef GimpPlugIn MrCopy;
typedef GimpPlugInClass MrCopyClass;

GType mr_copy_get_type (void);
G_DEFINE_TYPE (MrCopy, mr_copy, GIMP_TYPE_PLUG_IN)

static GimpValueArray *
run (GimpProcedure *procedure, GimpRunMode mode G_GNUC_UNUSED, GimpImage *image G_GNUC_UNUSED,
     GimpDrawable **drawables, GimpProcedureConfig *config G_GNUC_UNUSED, void *data G_GNUC_UNUSED)
{
  COPY_DRAWABLE (drawables[0]);
  return gimp_procedure_new_return_values (procedure, GIMP_PDB_SUCCESS, NULL);
}

static GimpProcedure *
create_procedure (GimpPlugIn *plug_in, const char *name)
{
  return gimp_image_procedure_new (plug_in, name, GIMP_PDB_PROC_TYPE_PLUGIN, run, NULL, NULL);
}

static GList *
query_procedures (GimpPlugIn *plug_in G_GNUC_UNUSED)
{
  return g_list_append (NULL, g_strdup (PROCEDURE_NAME));
}

static void
mr_copy_class_init (MrCopyClass *klass)
{
  klass->query_procedures = query_procedures;
  klass->create_procedure = create_procedure;
}

static void
mr_copy_init (MrCopy *plug_in G_GNUC_UNUSED)
{
}

GIMP_MAIN (mr_copy_get_type ())
#else
static void
query (void)
{
  static const GimpParamDef arguments[] = { { GIMP_PDB_INT32, "run-mode", "The run mode" },
                                            { GIMP_PDB_IMAGE, "image", "The image" },
                                            { GIMP_PDB_DRAWABLE, "drawable", "The layer" } };

  gimp_install_procedure (PROCEDURE_NAME, "", "", "", "", "", NULL, "*", GIMP_PLUGIN,
                          G_N_ELEMENTS (arguments), 0, arguments, NULL);
}

static void
run (const char *name G_GNUC_UNUSED, int param_count G_GNUC_UNUSED, const GimpParam *params,
     int *result_count, GimpParam **results)
{
  static GimpParam success = { .type = GIMP_PDB_STATUS, .data.d_status = GIMP_PDB_SUCCESS };

  gimp_plugin_enable_precision ();
  COPY_DRAWABLE (params[2].data.d_drawable);
  *result_count = 1;
  *results = &success;
}

const GimpPlugInInfo PLUG_IN_INFO = { .query_proc = query, .run_proc = run };

MAIN ()
#endif
