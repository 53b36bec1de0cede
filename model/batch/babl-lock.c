#include "model/batch/babl-lock.h"

struct MrBablLock
{
  GRWLock rw_lock; /* of babl, and of the fields below */
  GHashTable *used_keys;
  gboolean is_exclusive;
};

MrBablLock *
mr_babl_lock_acquire (const char *key)
{
  static MrBablLock lock;

  g_rw_lock_reader_lock (&lock.rw_lock);
  if (lock.used_keys && g_hash_table_contains (lock.used_keys, key))
    return &lock;
  g_rw_lock_reader_unlock (&lock.rw_lock);

  g_rw_lock_writer_lock (&lock.rw_lock);
  if (!lock.used_keys)
    lock.used_keys = g_hash_table_new_full (g_str_hash, g_str_equal, g_free, NULL);
  if (g_hash_table_add (lock.used_keys, g_strdup (key)))
    lock.is_exclusive = TRUE;
  else
    {
      /* Another thread with this key obtained the writer lock first. */
      g_rw_lock_writer_unlock (&lock.rw_lock);
      g_rw_lock_reader_lock (&lock.rw_lock);
    }
  return &lock;
}

void
mr_babl_lock_release (MrBablLock *lock)
{
  if (lock->is_exclusive)
    {
      lock->is_exclusive = FALSE;
      g_rw_lock_writer_unlock (&lock->rw_lock);
    }
  else
    g_rw_lock_reader_unlock (&lock->rw_lock);
}
