/* Reads an input's metadata, and converts it for the output's format. */
#include <glib/gi18n-lib.h>
#include <string.h>

#include "core/error.h"
#include "model/batch/color.h"
#include "model/batch/metadata-private.h"

/* The most that one JPEG marker holds. */
#define MAX_COMMENT_SIZE 65533

#define EXIF_UNCALIBRATED 0xffff
#define DEFAULT_LANGUAGE "lang=x-default "

gboolean
mr_keyword_holds_tags (const char *keyword)
{
  return g_str_equal (keyword, "XML:com.adobe.xmp")
         || g_str_has_prefix (keyword, "Raw profile type ");
}

/* Removes the tags that describe the input's encoding, or hold its other pages and layers. */
static void
remove_structure_tags (MrMetadata *metadata)
{
  g_autoptr (GRegex) pattern = g_regex_new (
      "^Exif\\.(Thumbnail|Image[23]|SubImage\\d|SubThumb1)\\.|^Exif\\.Image\\.((New)?SubfileType|"
      "Image(Width|Length)|BitsPerSample|Compression|PhotometricInterpretation|FillOrder|"
      "(Strip|Tile)(Offsets|ByteCounts)|Tile(Width|Length)|SamplesPerPixel|RowsPerStrip|"
      "PlanarConfiguration|Predictor|ColorMap|SubIFDs|Ink(Set|Names)|NumberOfInks|ExtraSamples|"
      "SampleFormat|S?M(in|ax)SampleValue|T[46]Options|JPEG.*|YCbCr.*|ReferenceBlackWhite|"
      "InterColorProfile|XMLPacket|IPTCNAA|ImageSourceData|DNG.*|0x011[89]|0x935c)$",
      0, 0, NULL);
  g_auto (GStrv) keys = gexiv2_metadata_get_exif_tags (metadata->tags);

  for (char **key = keys; *key; key++)
    if (g_regex_match (pattern, *key, 0, NULL)
        || (metadata->output_codec != &mr_tiff_codec
            && g_str_equal (*key, "Exif.Image.ImageResources")))
      gexiv2_metadata_try_clear_tag (metadata->tags, *key, NULL);
}

/* Moves text that the output cannot store under its keyword into XMP, or else into the comment. */
static void
convert_text (MrMetadata *metadata, const MrTextRecord *record)
{
  static const struct
  {
    const char *keyword, *xmp_key, *qualifier;
  } mappings[] = { { "Title", "Xmp.dc.title", DEFAULT_LANGUAGE },
                   { "Author", "Xmp.dc.creator", "" },
                   { "Description", "Xmp.dc.description", DEFAULT_LANGUAGE },
                   { "Copyright", "Xmp.dc.rights", DEFAULT_LANGUAGE },
                   { "Software", "Xmp.xmp.CreatorTool", "" } };

  if (!*record->value || mr_keyword_holds_tags (record->keyword))
    return;
  for (size_t i = 0; i < G_N_ELEMENTS (mappings); i++)
    if (g_str_equal (record->keyword, mappings[i].keyword)
        && !mr_metadata_has_tag (metadata, mappings[i].xmp_key))
      {
        g_autofree char *value = g_strconcat (mappings[i].qualifier, record->value, NULL);

        /* Exiv2 would take a leading type= for a qualifier. */
        if (!g_str_has_prefix (value, "type=")
            && gexiv2_metadata_try_set_tag_string (metadata->tags, mappings[i].xmp_key, value,
                                                   NULL))
          return;
      }
  if (metadata->comment->len > 0)
    g_string_append_c (metadata->comment, '\n');
  if (!g_str_equal (record->keyword, MR_KEYWORD_COMMENT))
    g_string_append_printf (metadata->comment, "%s: ", record->keyword);
  g_string_append (metadata->comment, record->value);
}

static void
store_comment_in_xmp (MrMetadata *metadata)
{
  static const char key[] = "Xmp.exif.UserComment";
  g_auto (GStrv) existing = gexiv2_metadata_try_get_tag_multiple (metadata->tags, key, NULL);
  const char *previous = existing && existing[0] ? existing[0] : "";
  g_autofree char *value =
      g_strconcat (DEFAULT_LANGUAGE, previous, *previous ? "\n" : "", metadata->comment->str, NULL);

  gexiv2_metadata_try_set_tag_string (metadata->tags, key, value, NULL);
  g_string_truncate (metadata->comment, 0);
}

static void
convert_texts (MrMetadata *metadata, const MrPage *page)
{
  const MrCodecFeatures features = metadata->output_codec->features;

  /* Exiv2 would store the input's comment a second time, under another name. */
  gexiv2_metadata_clear_comment (metadata->tags);
  for (guint i = 0; !(features & MR_CODEC_TEXT) && i < page->text_records->len; i++)
    convert_text (metadata, &g_array_index (page->text_records, MrTextRecord, i));
  if (metadata->comment->len > (features & MR_CODEC_COMMENT ? MAX_COMMENT_SIZE : 0))
    store_comment_in_xmp (metadata);
}

static double
get_rational (const MrMetadata *metadata, const char *key)
{
  int numerator = 0, denominator = 0;

  gexiv2_metadata_try_get_exif_tag_rational (metadata->tags, key, &numerator, &denominator, NULL);
  return denominator > 0 ? (double) numerator / denominator : 0;
}

static void
complete_page (MrMetadata *metadata, MrPage *page)
{
  static const double adobe_rgb_xy[] = { 0.3127, 0.3290, 0.64, 0.33, 0.21, 0.71, 0.15, 0.06 };
  g_autofree char *interoperability =
      gexiv2_metadata_try_get_tag_string (metadata->tags, "Exif.Iop.InteroperabilityIndex", NULL);

  if (page->orientation == 0)
    page->orientation = (int) mr_metadata_get_integer (metadata, "Exif.Image.Orientation");
  /* GIMP may already have rotated the pixels. */
  metadata->orientation = page->orientation > 1
                              ? page->orientation
                              : (int) mr_metadata_get_integer (metadata, "Exif.Image.Orientation");
  /* This is how cameras mark Adobe RGB. */
  if (!page->profile && page->layout.color_model == MR_COLOR_MODEL_RGB
      && mr_metadata_get_integer (metadata, "Exif.Photo.ColorSpace") == EXIF_UNCALIBRATED
      && g_strcmp0 (interoperability, "R03") == 0)
    {
      mr_page_create_profile (page, adobe_rgb_xy, 563.0 / 256);
      page->is_profile_implied = TRUE;
    }
  /* In TIFF, the resolution and its EXIF tag are one field. */
  if (page->resolution[0] == 0
      || (metadata->output_codec == &mr_tiff_codec
          && mr_metadata_has_tag (metadata, "Exif.Image.XResolution")))
    {
      page->resolution[0] = get_rational (metadata, "Exif.Image.XResolution");
      page->resolution[1] = get_rational (metadata, "Exif.Image.YResolution");
      page->resolution_unit = mr_resolution_unit_from_tiff (
          mr_metadata_get_integer (metadata, "Exif.Image.ResolutionUnit"));
    }
}

gboolean
mr_set_damaged_metadata_error (GError **error)
{
  g_set_error_literal (error, MR_ERROR, MR_ERROR_CONTENT,
                       _ ("Exiv2 cannot read the EXIF, XMP or IPTC metadata, so it would be lost. "
                          "Repair or remove it, for example with ExifTool"));
  return FALSE;
}

static gboolean
check_format_change (const MrImageFile *input, GError **error)
{
  if (input->has_extended_xmp)
    g_set_error_literal (error, MR_ERROR, MR_ERROR_CONTENT,
                         _ ("The extended XMP metadata would be lost in another format. Choose the "
                            "format jpg, or remove it, for example with ExifTool"));
  else if (input->needs_cicp)
    g_set_error_literal (error, MR_ERROR, MR_ERROR_CONTENT,
                         _ ("The color space in the cICP chunk would be lost in another format. "
                            "Choose the format png, or embed an ICC profile"));
  return !input->has_extended_xmp && !input->needs_cicp;
}

MrMetadata *
mr_metadata_load (const MrImageFile *input, const MrImageFile *output, MrPage *page, GError **error)
{
  if (!output->is_same_format && !check_format_change (input, error))
    return NULL;

  g_autoptr (GMutexLocker) locker = mr_exiv2_lock ();
  GExiv2Metadata *tags = mr_exiv2_open_tags (input->path);
  const gboolean is_damaged = tags ? mr_exiv2_has_lost_data () : input->has_tags;
  const gboolean is_tiff = input->codec == &mr_tiff_codec;
  MrMetadata *metadata = g_new (MrMetadata, 1);

  *metadata = (MrMetadata){
    .tags = tags          ? tags
            : input->tags ? g_object_ref (input->tags)
                          : mr_exiv2_create_tags (NULL, 0),
    .comment = g_string_new (NULL),
    .stale_blocks = output->is_same_format && !(is_tiff && input->has_tags) ? 0 : MR_METADATA_ALL,
    .is_damaged = is_damaged,
    .geometry_standard = input->geometry_standard,
    .input_width = page->layout.width,
    .input_height = page->layout.height,
    .output_codec = output->codec,
  };
  complete_page (metadata, page);
  metadata->uses_raw_exif = input->codec == &mr_jpeg_codec
                            && (output->is_same_format || output->codec == &mr_png_codec
                                || output->codec == &mr_tiff_codec)
                            && mr_metadata_has_tag (metadata, "Exif.Photo.MakerNote");
  if (metadata->uses_raw_exif)
    metadata->stale_blocks &= ~MR_METADATA_EXIF;
  if (is_damaged && metadata->stale_blocks)
    {
      mr_set_damaged_metadata_error (error);
      mr_metadata_free (metadata);
      return NULL;
    }
  if ((input->codec != &mr_jpeg_codec && input->codec != &mr_png_codec)
      || output->codec == &mr_tiff_codec)
    remove_structure_tags (metadata);
  if (!output->is_same_format)
    convert_texts (metadata, page);
  return metadata;
}

void
mr_metadata_free (MrMetadata *metadata)
{
  g_object_unref (metadata->tags);
  g_string_free (metadata->comment, TRUE);
  g_free (metadata);
}
