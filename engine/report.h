/* The outcome of a run. A report is read in the same process and is never stored. */
#pragma once

#include "core/filter.h"

typedef enum
{
  MR_STATUS_DONE,
  MR_STATUS_NEUTRAL, /* the settings change nothing, so nothing ran */
  MR_STATUS_REJECTED /* the sink is unchanged; `reason` describes the error */
} MrStatus;

typedef struct
{
  MrStatus status;
  bool on_gpu;
  char device[64];  /* the GPU's name, or the CPU's ISA level and thread count */
  char reason[256]; /* the reason for the choice of device, or the error message */
  int error_code;   /* an MrErrorCode, if the status is MR_STATUS_REJECTED */
  double seconds;
  MrEstimates estimates;
} MrReport;

/* The key under which an operation's GeglNode holds its latest report, as a GVariant dictionary:
 *
 *   status   s      done, neutral or refused
 *   backend  s      cpu or cuda
 *   device   s
 *   why      s
 *   cause    i      an MrErrorCode (core/error.h), if the status is "refused"
 *   seconds  d
 *   findings a{sd}  the named values of the estimates
 */
#define MR_REPORT_KEY "multires-report"

/* A caller that will round the result anyway may set a Babl format on the node under this key,
 * before anything is rendered. The node then holds its result in that format, and in less memory.
 */
#define MR_RESULT_FORMAT_KEY "multires-result-format"

/* A caller that will filter many similar images may put their number on the node under this key,
 * with GUINT_TO_POINTER. The `auto` device then divides the time to start a GPU among them. */
#define MR_RUN_COUNT_KEY "multires-run-count"

/* Returns a floating reference. */
GVariant *mr_report_to_variant (const MrReport *report);

/* Logs a warning if the run was rejected, and otherwise a line for G_MESSAGES_DEBUG=multires. */
void mr_report_log (const MrReport *report, const char *filter_name, MrRect region);
