/* The GError domain of the project. */
#pragma once

#include <glib.h>

#define MR_ERROR (g_quark_from_static_string ("multires-error"))

typedef enum
{
  MR_ERROR_LIMIT,        /* the image exceeds a documented limit */
  MR_ERROR_MEMORY,       /* the memory budget or the system's memory is too small */
  MR_ERROR_SETTING,      /* a setting has an invalid value */
  MR_ERROR_CONTENT,      /* the content of the images is unsuitable for the filter */
  MR_ERROR_NO_GPU,       /* no GPU is present, which is not a failure */
  MR_ERROR_GPU_FAULT,    /* a GPU is present, and it or its driver failed */
  MR_ERROR_GPU_UNUSABLE, /* the same, and it cannot succeed again in this process */
} MrErrorCode;
