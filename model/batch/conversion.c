#include "model/batch/conversion.h"

#include <glib/gi18n-lib.h>

#include "core/error.h"
#include "model/batch/adapt.h"
#include "model/batch/geometry.h"

static gboolean
prepare_output (const MrImageFile *input, MrImageFile *output, MrPage *first_page, GError **error)
{
  if (input->page_count > 1 && !(output->codec->features & MR_CODEC_PAGES))
    {
      g_set_error (error, MR_ERROR, MR_ERROR_CONTENT,
                   _ ("The file has %d pages, but %s is written with one. Choose the format tif"),
                   input->page_count, output->codec->name);
      return FALSE;
    }
  if (input->has_layers && (output->is_same_format || output->codec->features & MR_CODEC_LAYERS))
    {
      g_set_error_literal (error, MR_ERROR, MR_ERROR_CONTENT,
                           _ ("The file has Photoshop layers, which would be lost. Save it as PSD, "
                              "or choose the format jpg or png"));
      return FALSE;
    }
  output->page_count = input->page_count;
  output->metadata = mr_metadata_load (input, output, first_page, error);
  return output->metadata != NULL;
}

static gboolean
convert_page (const MrConversion *conversion, MrImageFile *input, MrImageFile *output,
              GError **error)
{
  g_autoptr (MrPage) page = mr_page_new (conversion->budget);

  if (!input->codec->read_page (input, page, error)
      || !mr_page_check_storable (page, output->codec, error)
      || (input->page_index == 0 && !prepare_output (input, output, page, error))
      || g_cancellable_set_error_if_cancelled (conversion->cancellable, error)
      || !mr_page_apply_orientation (page, error)
      || !mr_page_filter_apply (conversion->filter, page,
                                MAX (conversion->file_count, (guint) input->page_count), error)
      || g_cancellable_set_error_if_cancelled (conversion->cancellable, error)
      || !mr_page_downscale (page, conversion->settings->max_size, error)
      || !mr_page_adapt (page, output->codec, error)
      || (input->page_index == 0 && !mr_metadata_update (output->metadata, page, error)))
    return FALSE;
  output->page_index = input->page_index;
  return output->codec->write_page (output, page, error);
}

gboolean
mr_convert_file (const MrConversion *conversion, MrImageFile *input, const MrCodec *output_codec,
                 GError **error)
{
  g_auto (MrImageFile) output = { .codec = output_codec,
                                  .path = conversion->output_path,
                                  .quality = conversion->settings->quality,
                                  .is_same_format = input->codec == output_codec };

  input->path = conversion->input_path;
  input->page_count = 1;
  for (input->page_index = 0; input->page_index < input->page_count; input->page_index++)
    if (!convert_page (conversion, input, &output, error))
      {
        if (input->page_index > 0)
          g_prefix_error (error, _ ("Page %d: "), input->page_index + 1);
        return FALSE;
      }
  return TRUE;
}
