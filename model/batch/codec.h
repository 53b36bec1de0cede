/* The interface of a file format, and the formats that are read and written in this process. */
#pragma once

#include <stdio.h>

#include "model/batch/metadata.h"

typedef struct MrCodec MrCodec;

/* A file that is being read or written, page by page in order. */
struct MrImageFile
{
  const MrCodec *codec;
  const char *path;
  int page_index;
  int page_count; /* of an input: 1 until read_page finds more */

  /* Of an input, set by read_page. */
  gboolean has_tags;         /* the file holds EXIF, XMP or IPTC */
  GExiv2Metadata *tags;      /* used if Exiv2 cannot read the file; may be NULL */
  gboolean has_extended_xmp; /* JPEG markers that Exiv2 does not read */
  gboolean needs_cicp;       /* only a PNG cICP chunk gives the color space, which is not sRGB */
  gboolean has_layers;       /* Photoshop's, of which only the merged picture is read */
  const char *geometry_standard; /* "GeoTIFF", "ImageJ" or "OME-TIFF" if its metadata is present */

  /* Of an output. */
  int quality;
  gboolean is_same_format; /* as the input, so pages' raw records apply */
  MrMetadata *metadata;

  void *state; /* the codec's */
  GDestroyNotify free_state;
};

void mr_image_file_clear (MrImageFile *file);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC (MrImageFile, mr_image_file_clear)

typedef enum
{
  MR_CODEC_ALPHA = 1 << 0,
  MR_CODEC_PROFILE = 1 << 1,
  MR_CODEC_GRAY_PROFILE = 1 << 2,
  MR_CODEC_CMYK = 1 << 3,
  MR_CODEC_PAGES = 1 << 4,
  MR_CODEC_ANY_CHANNELS = 1 << 5, /* stores every page as it is */
  MR_CODEC_COMMENT = 1 << 6,
  MR_CODEC_TEXT = 1 << 7,  /* stores text records under any keyword */
  MR_CODEC_LAYERS = 1 << 8 /* holds layers that are composited */
} MrCodecFeatures;

struct MrCodec
{
  const char *name;
  MrCodecFeatures features;
  MrPageSampleType widest_sample_type;

  /* Fails if any of the page's pixel data is missing or corrupt. */
  gboolean (*read_page) (MrImageFile *file, MrPage *page, GError **error);

  /* After the last page, the file is complete, closed and has its metadata. */
  gboolean (*write_page) (MrImageFile *file, const MrPage *page, GError **error);
};

extern const MrCodec mr_jpeg_codec, mr_png_codec, mr_tiff_codec;
extern const MrCodec mr_radiance_codec; /* has no write_page */

/* In lower case and without the dot; empty if there is none. */
char *mr_path_get_extension (const char *path);

/* Exiv2 and GIMP would take a relative path with a colon for a URL. */
char *mr_make_absolute_path (const char *path);

/* NULL for another format's extension. */
const MrCodec *mr_codec_find_by_extension (const char *path);

/* Sets `codec` by the file's signature, to NULL for another format. Fails if the file is unreadable
 * or empty. */
gboolean mr_codec_detect (const char *path, const MrCodec **codec, GError **error);

/* Helpers for codecs. Those that set an error return FALSE. */

gboolean mr_set_truncated_error (GError **error);
gboolean mr_set_incomplete_output_error (GError **error);
gboolean mr_set_errno_error (GError **error, int error_number);
gboolean mr_set_library_error (GError **error, const char *library_name, const char *message);

FILE *mr_open_stream (const char *path, const char *mode, GError **error);

/* Returns is_ok, unless closing fails. */
gboolean mr_close_stream (FILE *stream, gboolean is_ok, GError **error);

/* 0 if it is unknown. */
goffset mr_get_file_size (const char *path);
