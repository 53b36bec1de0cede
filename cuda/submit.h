/* Overlaps the uploads, kernels and downloads of successive command lists.
 *
 * Host threads take chunks from an upload queue and a download queue. The thread that uploads a
 * list's last chunk launches its kernels, which makes its downloads available. The three streams
 * synchronize through events on the device, without a host barrier. */
#pragma once

#include "core/command-list.h"
#include "core/tuning.h"
#include "cuda/session.h"

/* `command_lists` (MrCommandList) are strips or tiles. List i reuses the device memory of list
 * i - `max_in_flight`. `session` must be prepared. Returns when the device is idle and the sink has
 * received all output. */
gboolean mr_cuda_submit_command_lists (const MrCudaSession *session, const GPtrArray *command_lists,
                                       int max_in_flight, const MrRunContext *context,
                                       const MrTuning *tuning, GError **error);
