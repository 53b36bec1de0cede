/* Copies an image's metadata out of libgimp. A package links its own gexiv2 statically, which
 * cannot use the objects of GIMP's. */
#pragma once

#include <gexiv2/gexiv2.h>

#include "plugin/gimp-compat.h"

/* Sets `tags` to a new copy of the metadata of `image`, or to NULL if that has none. */
gboolean mr_image_copy_tags (MrGimpImage image, GExiv2Metadata **tags, GError **error);
