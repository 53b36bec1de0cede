#include "filters/stack-denoise/settings.h"

#include "filters/stack-denoise/params.h"

MrFrameRange
mr_stack_get_output_frames (const MrStackDenoiseSettings *settings, int first_frame)
{
  if (settings->frame)
    return (MrFrameRange){ settings->frame - 1, settings->frame };
  return (MrFrameRange){ first_frame,
                         MIN (first_frame + MR_STACK_FRAMES_PER_PLAN, settings->frames) };
}

MrFrameRange
mr_stack_get_window (const MrStackDenoiseSettings *settings, int frame)
{
  const int size = MIN (2 * settings->radius + 1, settings->frames);
  const int first = CLAMP (frame - settings->radius, 0, settings->frames - size);

  return (MrFrameRange){ first, first + size };
}

MrDenoiseSettings
mr_stack_get_spatial_settings (const MrStackDenoiseSettings *settings)
{
  return (MrDenoiseSettings){
    settings->sigma, settings->luma, settings->chroma, { 1, 1, 1 }, settings->show_noise
  };
}

MrDenoiseParams
mr_stack_make_denoise_params (const MrStackDenoiseSettings *settings,
                              const MrNoiseEstimate *frame_noise, const MrNoiseModel *noise_model)
{
  const MrDenoiseSettings spatial_settings = mr_stack_get_spatial_settings (settings);
  MrNoiseEstimate noise = *frame_noise;

  noise.model = noise_model ? *noise_model : (MrNoiseModel){ 0 };
  return mr_compute_denoise_params (&spatial_settings, &noise);
}
