#include "tests/support/pairs.h"

const char *const align_operation_strings[] = {
  "multires:align model=translation", "multires:align model=rigid",
  "multires:align model=similarity",  "multires:align model=affine",
  "multires:align model=homography",
};

FramePair
generate_pair (MrHomography true_transform, SyntheticFrame moving, SyntheticFrame reference)
{
  moving.width = reference.width = moving.width ? moving.width : PAIR_WIDTH;
  moving.height = reference.height = moving.height ? moving.height : PAIR_HEIGHT;
  reference.seed = moving.seed;
  reference.is_star_field = moving.is_star_field;
  reference.view = &true_transform;
  return (FramePair){ true_transform, generate_synthetic_frame (moving),
                      generate_synthetic_frame (reference) };
}

FramePair
generate_handheld_pair (MrAlignModel model, SyntheticFrame moving, SyntheticFrame reference)
{
  return generate_pair (make_handheld_transform (model, moving.width ? moving.width : PAIR_WIDTH,
                                                 moving.height ? moving.height : PAIR_HEIGHT,
                                                 moving.seed),
                        moving, reference);
}

void
frame_pair_clear (FramePair *pair)
{
  image_free (pair->moving);
  image_free (pair->reference);
}
