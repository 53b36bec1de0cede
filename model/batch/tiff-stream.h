/* A libtiff handle on a GIO stream, which collects errors as a GError. */
#pragma once

#include <tiffio.h>

#include "model/batch/codec.h"

typedef struct
{
  TIFF *tiff;
  GObject *owner; /* the seekable stream */
  GInputStream *input;
  GOutputStream *output; /* NULL when reading */
  GError *error;         /* the first since it was last cleared */
  gboolean has_reached_end;
  gboolean lacks_required_tag;
} MrTiffStream;

/* `mode` is TIFFOpen's. */
MrTiffStream *mr_tiff_stream_open (const char *path, const char *mode, GError **error);
void mr_tiff_stream_free (MrTiffStream *stream);
G_DEFINE_AUTOPTR_CLEANUP_FUNC (MrTiffStream, mr_tiff_stream_free)

/* libtiff also reports errors from which it recovers, such as a malformed optional tag. */
void mr_tiff_stream_clear_error (MrTiffStream *stream);

/* Sets `error` to the cause of the latest failure, and returns FALSE. */
gboolean mr_tiff_stream_propagate_error (MrTiffStream *stream, GError **error);

/* Flushes and frees a stream that was written. */
gboolean mr_tiff_stream_close (MrTiffStream *stream, GError **error);

/* Converts between a page's samples and the file's, in either direction: see MrPage.is_signed and
 * MrPage.is_min_white. */
void mr_tiff_toggle_encoding (const MrPage *page, guint8 *rows, int row_count);

gboolean mr_tiff_read_page (MrImageFile *file, MrPage *page, GError **error);
gboolean mr_tiff_write_page (MrImageFile *file, const MrPage *page, GError **error);
