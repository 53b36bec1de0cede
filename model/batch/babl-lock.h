/* babl's lookups take no lock, so no thread may use babl while another one registers spaces,
 * formats or fishes. It registers them on first use. */
#pragma once

#include <glib.h>

typedef struct MrBablLock MrBablLock;

/* `key` identifies the formats and fishes that the caller will use. The lock is exclusive for the
 * first caller with each key, and shared for later ones. It is not recursive. */
MrBablLock *mr_babl_lock_acquire (const char *key);
void mr_babl_lock_release (MrBablLock *lock);
G_DEFINE_AUTOPTR_CLEANUP_FUNC (MrBablLock, mr_babl_lock_release)
