/* Two synthetic frames of one scene, with a known transform between them. */
#pragma once

#include "tests/support/synthetic-frames.h"

/* The default frame size, in pixels. */
#define PAIR_WIDTH 400
#define PAIR_HEIGHT 300

/* Indexed by MrAlignModel. */
extern const char *const align_operation_strings[];

typedef struct
{
  MrHomography true_transform; /* from the reference to the moving frame */
  TestImage *moving, *reference;
} FramePair;

/* Renders both frames; release them with frame_pair_clear. `moving` gives the size (0 for the
 * default), the seed and the scene type of both. */
FramePair generate_pair (MrHomography true_transform, SyntheticFrame moving,
                         SyntheticFrame reference);

/* As generate_pair, with make_handheld_transform for `model` and moving.seed as its `signs`. */
FramePair generate_handheld_pair (MrAlignModel model, SyntheticFrame moving,
                                  SyntheticFrame reference);

void frame_pair_clear (FramePair *pair);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC (FramePair, frame_pair_clear)
