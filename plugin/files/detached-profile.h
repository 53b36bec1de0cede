/* Unassigns an image's profile while its pixels are transferred. libgimp would otherwise register
 * a babl space for each profile, of which babl can hold only a few; see
 * model/batch/working-format.h. */
#pragma once

#include "plugin/files/compat.h"

typedef struct
{
  MrGimpImage image;
  GimpColorProfile *profile; /* NULL if the image had none */
} MrDetachedProfile;

static inline MrDetachedProfile
mr_image_detach_profile (MrGimpImage image)
{
  const MrDetachedProfile detached = { image, gimp_image_get_color_profile (image) };

  if (detached.profile)
    gimp_image_set_color_profile (image, NULL);
  return detached;
}

static inline void
mr_image_restore_profile (MrDetachedProfile *detached)
{
  if (detached->profile)
    gimp_image_set_color_profile (detached->image, detached->profile);
  g_clear_object (&detached->profile);
}
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC (MrDetachedProfile, mr_image_restore_profile)
