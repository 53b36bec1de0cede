#include "plugin/gimp-compat.h"

#include <libgimp/gimpui.h>

/* GIMP 2.10 labels all pixels as sRGB, regardless of the image's profile. */
const Babl *
mr_gimp_get_drawable_format (MrGimpDrawable drawable)
{
  const Babl *format = gimp_drawable_get_format (drawable);
  GimpColorProfile *profile = gimp_item_is_layer (drawable)
                                  ? gimp_image_get_color_profile (gimp_item_get_image (drawable))
                                  : NULL;

  if (!profile)
    return format;

  const Babl *space = gimp_color_profile_get_space (
      profile, GIMP_COLOR_RENDERING_INTENT_RELATIVE_COLORIMETRIC, NULL);

  g_object_unref (profile);
  return space ? babl_format_with_space (babl_format_get_encoding (format), space) : format;
}

gboolean
mr_gimp_is_generated_layer (MrGimpDrawable drawable G_GNUC_UNUSED)
{
  return FALSE;
}

/* GIMP 2.10 has no editable filters. */

gboolean
mr_gimp_can_attach_filter (MrGimpDrawable drawable G_GNUC_UNUSED)
{
  return FALSE;
}

gboolean
mr_gimp_attach_filter (MrGimpDrawable drawable G_GNUC_UNUSED, GeglNode *filter_node G_GNUC_UNUSED)
{
  g_return_val_if_reached (FALSE);
}

gboolean
mr_gimp_merge_filters (MrGimpDrawable drawable, gboolean may_increase_precision G_GNUC_UNUSED,
                       MrTemporaryImage *copy G_GNUC_UNUSED, MrGimpDrawable *merged)
{
  *merged = drawable;
  return TRUE;
}

GArray *
mr_gimp_list_layers (MrGimpImage image, MrGimpLayer group)
{
  int count = 0;
  g_autofree gint32 *layers = group == MR_NO_LAYER ? gimp_image_get_layers (image, &count)
                                                   : gimp_item_get_children (group, &count);

  return g_array_append_vals (g_array_new (FALSE, FALSE, sizeof *layers), layers, count);
}

const char *
mr_gimp_get_last_error (void)
{
  return gimp_get_pdb_error ();
}

void
mr_gimp_init_ui (void)
{
  gimp_ui_init ("multires", TRUE);
}
