/* Reads Radiance HDR through stb_image. GIMP's loader gives an empty image, without an error, for a
 * damaged file, and with some versions of GEGL for every run-length encoded one. */
#include <stb_image.h>
#include <string.h>

#include "model/batch/codec.h"
#include "model/batch/color.h"

#define ENCODED_PIXEL_SIZE 4

typedef struct
{
  FILE *stream;
  gboolean is_truncated;
} Source;

/* stb_image reads either ahead or one pixel, and ignores the end of the file. Line feeds in place
 * of the missing bytes end each of its loops. */
static int
read_bytes (void *data, char *bytes, int size)
{
  Source *source = data;
  const int count = (int) fread (bytes, 1, size, source->stream);

  if (count == size || (count > 0 && size > ENCODED_PIXEL_SIZE))
    return count;
  source->is_truncated = TRUE;
  memset (bytes, '\n', size);
  return size;
}

static void
skip_bytes (void *data, int count)
{
  Source *source = data;

  source->is_truncated |= fseek (source->stream, count, SEEK_CUR) != 0;
}

static int
is_at_end (void *data)
{
  return ((Source *) data)->is_truncated;
}

static gboolean
decode (FILE *stream, goffset file_size, MrPage *page, GError **error)
{
  static const stbi_io_callbacks callbacks = { read_bytes, skip_bytes, is_at_end };
  MrPixelLayout *layout = &page->layout;
  Source source = { stream, FALSE };
  int width = 0, height = 0;

  *layout = (MrPixelLayout){ .color_model = MR_COLOR_MODEL_RGB, .sample_type = MR_PAGE_FLOAT };
  if (!stbi_info_from_callbacks (&callbacks, &source, &layout->width, &layout->height, NULL)
      || fseek (stream, 0, SEEK_SET) != 0)
    return mr_set_library_error (error, "stb_image", "Unsupported Radiance header");
  if (!mr_page_allocate (page, file_size, error))
    return FALSE;
  source.is_truncated = FALSE;

  float *samples =
      stbi_loadf_from_callbacks (&callbacks, &source, &width, &height, NULL, MR_COLOR_MODEL_RGB);
  const gboolean is_decoded = samples && width == layout->width && height == layout->height;

  if (is_decoded)
    memcpy (page->pixels, samples, mr_layout_get_row_size (layout) * height);
  stbi_image_free (samples);
  mr_page_create_profile (page, NULL, 1);
  if (source.is_truncated)
    return mr_set_truncated_error (error);
  return is_decoded || mr_set_library_error (error, "stb_image", stbi_failure_reason ());
}

static gboolean
read_page (MrImageFile *file, MrPage *page, GError **error)
{
  FILE *stream = mr_open_stream (file->path, "rb", error);

  return stream
         && mr_close_stream (stream, decode (stream, mr_get_file_size (file->path), page, error),
                             error);
}

const MrCodec mr_radiance_codec = { .name = "Radiance HDR", .read_page = read_page };
