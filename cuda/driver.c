#include "cuda/driver.h"

#include <glib/gi18n-lib.h>
#include <gmodule.h>

#include "core/error.h"

#ifdef G_OS_WIN32
#define DRIVER_LIBRARY "nvcuda.dll"
#else
#define DRIVER_LIBRARY "libcuda.so.1"
#endif

/* The oldest supported driver, and the CUDA version that it reports. A driver runs the machine code
 * of every toolkit with the same major version. */
#if CUDA_VERSION >= 13000
#define MIN_DRIVER_BRANCH 580
#define MIN_DRIVER_VERSION 13000
#elif CUDA_VERSION >= 12000
#define MIN_DRIVER_BRANCH 535
#define MIN_DRIVER_VERSION 12020
#else
#define MIN_DRIVER_BRANCH 520
#define MIN_DRIVER_VERSION 11080
#endif

MrDriver mr_driver;

static gboolean
resolve_symbols (GModule *library)
{
  static const struct
  {
    const char *symbol;
    size_t offset;
    bool is_optional;
  } entries[] = {
#define REQUIRED_ENTRY(name) { G_STRINGIFY (name), offsetof (MrDriver, name), false },
#define OPTIONAL_ENTRY(name) { G_STRINGIFY (name), offsetof (MrDriver, name), true },
    MR_DRIVER_FUNCTIONS (REQUIRED_ENTRY) MR_OPTIONAL_DRIVER_FUNCTIONS (OPTIONAL_ENTRY)
  };

  for (size_t i = 0; i < G_N_ELEMENTS (entries); i++)
    if (!g_module_symbol (library, entries[i].symbol,
                          G_STRUCT_MEMBER_P (&mr_driver, entries[i].offset))
        && !entries[i].is_optional)
      return FALSE;
  return TRUE;
}

/* Writes mr_driver only until it is complete, because another device may then be calling it. */
static gboolean
ensure_symbols (GModule *library)
{
  static GMutex mutex;
  static gboolean is_resolved;
  g_autoptr (GMutexLocker) locker = g_mutex_locker_new (&mutex);

  is_resolved = is_resolved || resolve_symbols (library);
  return is_resolved;
}

gboolean
mr_driver_open (GError **error)
{
  /* The library is never closed, because the driver runs threads of its own. */
  GModule *library = g_module_open (DRIVER_LIBRARY, G_MODULE_BIND_LAZY | G_MODULE_BIND_LOCAL);
  int version = 0;

  if (!library)
    {
      g_set_error_literal (error, MR_ERROR, MR_ERROR_NO_GPU, _ ("no NVIDIA driver is installed"));
      return FALSE;
    }
  /* If a symbol is missing, `version` stays 0 and the driver is reported as too old. */
  if (ensure_symbols (library) && !MR_CU (error, cuDriverGetVersion, &version))
    return FALSE;
  if (version < MIN_DRIVER_VERSION)
    {
      g_set_error (error, MR_ERROR, MR_ERROR_GPU_UNUSABLE,
                   _ ("the NVIDIA driver is too old: install version %d or later"),
                   MIN_DRIVER_BRANCH);
      return FALSE;
    }
  return MR_CU (error, cuInit, 0);
}

bool
mr_driver_has_dependent_launch (void)
{
#if MR_HAS_DEPENDENT_LAUNCH
  return mr_driver.cuGraphAddDependencies_v2 != NULL;
#else
  return false;
#endif
}

/* Returns what the user must do after `result`, or NULL if a later attempt may succeed. */
static const char *
get_remedy (CUresult result)
{
  switch (result)
    {
    /* These leave the context unusable until the process exits. */
    case CUDA_ERROR_ASSERT:
    case CUDA_ERROR_ECC_UNCORRECTABLE:
    case CUDA_ERROR_HARDWARE_STACK_ERROR:
    case CUDA_ERROR_ILLEGAL_ADDRESS:
    case CUDA_ERROR_ILLEGAL_INSTRUCTION:
    case CUDA_ERROR_INVALID_ADDRESS_SPACE:
    case CUDA_ERROR_INVALID_PC:
    case CUDA_ERROR_LAUNCH_FAILED:
    case CUDA_ERROR_LAUNCH_TIMEOUT:
    case CUDA_ERROR_MISALIGNED_ADDRESS:
    case CUDA_ERROR_MPS_CLIENT_TERMINATED:
#if CUDA_VERSION >= 12080
    case CUDA_ERROR_CONTAINED:
    case CUDA_ERROR_TENSOR_MEMORY_LEAK:
#endif
      return _ ("restart this program to use the GPU again");
    case CUDA_ERROR_SYSTEM_DRIVER_MISMATCH:
      return _ ("restart the computer to complete the update of the NVIDIA driver");
    case CUDA_ERROR_UNSUPPORTED_PTX_VERSION:
      return _ ("update the NVIDIA driver");
    case CUDA_ERROR_NO_BINARY_FOR_GPU:
      return _ ("select the CPU in the preferences of Multires, or build it for this GPU");
    default:
      return NULL;
    }
}

gboolean
mr_driver_check_result (CUresult result, const char *function_name, GError **error)
{
  const char *description = NULL;

  if (result == CUDA_SUCCESS)
    return TRUE;
  mr_driver.cuGetErrorString (result, &description);

  const char *remedy = get_remedy (result);
  const bool is_absent = result == CUDA_ERROR_NO_DEVICE || result == CUDA_ERROR_STUB_LIBRARY;
  g_set_error (error, MR_ERROR,
               remedy      ? MR_ERROR_GPU_UNUSABLE
               : is_absent ? MR_ERROR_NO_GPU
                           : MR_ERROR_GPU_FAULT,
               "%s: %s%s%s", function_name, description ? description : "?", remedy ? "; " : "",
               remedy ? remedy : "");
  return FALSE;
}
