/* Adding an entry to filter_specs includes a filter in every shared test and benchmark. */
#include "tests/reference/reference.h"
#include "tests/support/suite.h"
#include "tests/support/synthetic-frames.h"

#define LAPLACIAN "multires:local-laplacian "
#define SHARPEN "multires:wavelet-sharpen "
#define ADAPTIVE "multires:gradient-adaptive "
#define WAVELET_DENOISE "multires:wavelet-denoise "
#define BILATERAL_DENOISE "multires:bilateral-denoise "

/* A denoiser's errors are proportional to its `sigma` property, and must stay below it. */
#define DENOISER_SPEC(operation, filter_name, reference_function)                                  \
  {                                                                                                \
    .name = (filter_name), .typical_operation = operation "sigma=10", .max_ringing = 10.0 / 255,   \
    .neutral_operation = operation "luma=0 chroma=0",                                              \
    .extreme_operations = { operation "sigma=100 luma=4 chroma=4 fine=4 medium=4 coarse=4",        \
                            operation "sigma=0.001",                                               \
                            operation "luma=4 chroma=0 fine=0 show-noise=true" },                  \
    .reference = (reference_function),                                                             \
    .exact_operations = { operation, operation "sigma=30 luma=0.6 chroma=1.5 coarse=2",            \
                          operation "sigma=5 fine=0.5 coarse=0" },                                 \
  }

const FilterSpec filter_specs[] = {
  DENOISER_SPEC (WAVELET_DENOISE, "wavelet-denoise", reference_wavelet_denoise),
  DENOISER_SPEC (BILATERAL_DENOISE, "bilateral-denoise", reference_bilateral_denoise),
  {
      .name = "align",
      .typical_operation = "multires:align",
      .extreme_operations = { "multires:align", "multires:align model=translation" },
      .reference = reference_align,
      .exact_operations = { "multires:align", "multires:align model=rigid", "multires:align model=translation" },
      .moves_pixels = true,
      .mock_analyze_inputs = mock_align_analysis,
      .skipped_tests = (const char *const[]){
          "invalid-pixel-does-not-propagate",
          "panorama-fits-small-budget",
          "ramp-has-no-banding",
          "step-edge-has-no-halo",
          "impulse-has-no-ringing",
          "all-tiny-sizes",
          "flat-image-is-unchanged",
          "out-of-range-values-are-preserved",
          "gray-input-gives-gray-output",
          "border-matches-interior",
          NULL,
      },
  },
  {
      .name = "wavelet-sharpen",
      .typical_operation = SHARPEN "scale-1=1.4 scale-2=1.2 scale-3=1.1 scale-4=1.05",
      .max_ringing = 0.05,
      .max_overshoot = 0.4 * 0.7 / 2,
      .neutral_operation = SHARPEN "scale-1=1 scale-2=1 color=true",
      .extreme_operations = {
          SHARPEN "scale-1=12 scale-2=0 scale-3=6 scale-4=0 scale-5=3 scale-6=0 color=true",
          SHARPEN "scale-1=0 scale-2=0 scale-3=0 scale-4=0 scale-5=0 scale-6=0 denoise=0.001",
          SHARPEN "scale-6=10 denoise=10 denoise-6=10 view=6",
      },
      .reference = reference_wavelet_sharpen,
      .exact_operations = {
          SHARPEN "scale-1=3 scale-2=2 denoise=0.5",
          SHARPEN "scale-2=0.5 scale-3=2 scale-4=1.5 scale-5=0.7 scale-6=1.4 denoise-2=1 color=true",
          SHARPEN "scale-4=2 denoise-4=0.5 view=4",
          SHARPEN "amount=8 overshoot=0.02",
          SHARPEN "scale-1=0.5 scale-3=3 amount=2 overshoot=0.01 color=true",
      },
  },
  {
      .name = "gradient-adaptive",
      .typical_operation = ADAPTIVE "sigma=6",
      .max_ringing = 6.0 / 255,
      .neutral_operation = ADAPTIVE "sigma=10 strength=0",
      .extreme_operations = {
          ADAPTIVE "sigma=100 strength=4",
          ADAPTIVE "sigma=0.001",
          ADAPTIVE "strength=4",
      },
      .reference = reference_gradient_adaptive,
      .exact_operations = { ADAPTIVE, ADAPTIVE "sigma=20 strength=0.6", ADAPTIVE "sigma=3 strength=1.5" },
  },
  {
      .name = "local-laplacian",
      .typical_operation = LAPLACIAN "detail=1",
      .max_ringing = 0.01,
      .neutral_operation = LAPLACIAN "detail=0 threshold=0.3 samples=12",
      .extreme_operations = {
          LAPLACIAN "detail=3 threshold=0.4 shadows=1 highlights=-1 noise-guard=0 texture=2 saturation=1",
          LAPLACIAN "detail=3 threshold=0.02 compression=1 noise-guard=25",
          LAPLACIAN "detail=-1 shadows=-1 highlights=1 compression=0.1 exposure=2 samples=1 levels=1",
          LAPLACIAN "detail=2 samples=128 levels=16",
      },
      /* Unlike the reference, the filter approximates the remapping by `samples` terms, and limits
       * the change of each band. */
      .max_approximation_error = 0.25,
      .reference = reference_local_laplacian,
      .exact_operations = {
          LAPLACIAN "detail=1 samples=40",
          LAPLACIAN "detail=-0.7 shadows=0.6 highlights=-0.4 threshold=0.25 samples=24 levels=3",
          LAPLACIAN "detail=0.5 compression=0.7 noise-guard=6 samples=24",
          LAPLACIAN "detail=0.8 texture=-0.5 exposure=1.5 highlights=-0.7 saturation=0.8 samples=32",
          LAPLACIAN "detail=0 texture=1 exposure=-3 saturation=-0.6 samples=24",
      },
  },
  {
      .name = "blend",
      .typical_operation = "multires:blend",
      .max_ringing = 0.02,
      .extreme_operations = { "multires:blend levels=1", "multires:blend levels=16" },
      .reference = reference_blend,
      .exact_operations = { "multires:blend", "multires:blend levels=2", "multires:blend levels=16" },
  },
  {
      .name = "fuse",
      .typical_operation = "multires:fuse frames=2",
      .max_ringing = 0.02,
      .neutral_operation = "multires:fuse frames=1",
      .extreme_operations = {
          "multires:fuse frames=7 brightness=0 saturation=2 contrast=2 levels=16",
          "multires:fuse frames=2 brightness=1 levels=1",
          "multires:fuse frames=3 mode=focus",
      },
      .reference = reference_fuse,
      .exact_operations = {
          "multires:fuse frames=2",
          "multires:fuse frames=5 brightness=0.4 saturation=1 contrast=1",
          "multires:fuse frames=3 mode=focus levels=4",
      },
  },
  {
      .name = "stack-denoise",
      .typical_operation = "multires:stack-denoise frames=3 frame=1 sigma=10",
      .max_ringing = 10.0 / 255,
      .neutral_operation = "multires:stack-denoise luma=0 chroma=0",
      .extreme_operations = {
          "multires:stack-denoise frames=7 frame=4 radius=6 sigma=100 luma=4 chroma=4",
          "multires:stack-denoise frames=2 frame=2 radius=1 sigma=0.001",
          "multires:stack-denoise frames=1 luma=4 chroma=0 show-noise=true",
      },
      .reference = reference_stack_denoise,
      .exact_operations = {
          "multires:stack-denoise frames=2 frame=2",
          "multires:stack-denoise frames=7 frame=3 sigma=15 luma=0.6 chroma=1.5",
          "multires:stack-denoise frames=3 frame=1 radius=1 sigma=5",
      },
  },
};

const size_t filter_spec_count = G_N_ELEMENTS (filter_specs);
