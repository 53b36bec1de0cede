#include "model/presets.h"

#include <glib/gi18n-lib.h>

#define LAPLACIAN "multires:local-laplacian "
#define WAVELET "multires:wavelet-denoise "
#define SHARPEN "multires:wavelet-sharpen "
#define BILATERAL "multires:bilateral-denoise "

const MrPreset mr_presets[] = {
  { N_ ("Clarity"), LAPLACIAN "detail=0.8 noise-guard=2" },
  { N_ ("Portrait"), LAPLACIAN "detail=0.3 texture=-0.35 threshold=0.12" },
  { N_ ("Soft skin"), LAPLACIAN "detail=0 texture=-0.6 threshold=0.08" },
  { N_ ("Landscape"),
    LAPLACIAN "detail=0.5 shadows=0.3 highlights=-0.3 saturation=0.15 noise-guard=1.5" },
  { N_ ("Lift the shadows"),
    LAPLACIAN "detail=0.1 exposure=0.4 shadows=1 highlights=-0.4 saturation=0.1 noise-guard=2" },
  { N_ ("Recover the highlights"), LAPLACIAN "detail=0.1 highlights=-1" },
  { N_ ("HDR"), LAPLACIAN "detail=0.5 compression=0.6" },
  { N_ ("High ISO"), WAVELET "luma=1.2 chroma=2 coarse=1.3" },
  { N_ ("Colour noise only"), WAVELET "luma=0 chroma=1.5" },
  { N_ ("Gentle"), WAVELET "luma=0.5" },
  { N_ ("High ISO"), BILATERAL "luma=1.2 chroma=2 coarse=1.3" },
  { N_ ("Colour noise only"), BILATERAL "luma=0 chroma=1.5" },
  { N_ ("Gentle"), BILATERAL "luma=0.5" },
  { N_ ("Crisp without halos"), SHARPEN "amount=2 overshoot=0.03" },
  { N_ ("Planets and the Moon"), SHARPEN "scale-1=1 scale-2=6 scale-3=4 scale-4=2 denoise=1" },
  { NULL, NULL },
};
