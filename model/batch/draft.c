#include "model/batch/draft.h"

#include <errno.h>
#include <fcntl.h>
#include <glib/gi18n-lib.h>
#include <glib/gstdio.h>
#ifdef G_OS_UNIX
#include <unistd.h>
#endif

#include "model/batch/codec.h"

/* The path is OUTPUT_DIRECTORY/.multires-DIGEST/RANDOM/NAME. The digest of the name lets a later
 * run find the draft. The random part keeps concurrent processes from writing to one file. */
struct MrDraft
{
  char *output_path, *hidden_directory, *private_directory, *path;
};

static void
remove_tree (const char *path)
{
  g_autoptr (GDir) entries =
      g_file_test (path, G_FILE_TEST_IS_SYMLINK) ? NULL : g_dir_open (path, 0, NULL);

  for (const char *name; entries && (name = g_dir_read_name (entries));)
    {
      g_autofree char *child = g_build_filename (path, name, NULL);

      remove_tree (child);
    }
  g_clear_pointer (&entries, g_dir_close);
  g_remove (path);
}

static gboolean
set_directory_error (const char *path, GError **error)
{
  const int cause = errno;
  g_autofree char *display_name = g_filename_display_name (path);

  g_set_error (error, G_IO_ERROR, g_io_error_from_errno (cause),
               _ ("Cannot create the directory “%s”: %s"), display_name, g_strerror (cause));
  return FALSE;
}

gboolean
mr_create_directory (const char *path, GError **error)
{
  return g_mkdir_with_parents (path, 0777) == 0 || set_directory_error (path, error);
}

MrDraft *
mr_draft_new (const char *output_path, GError **error)
{
  g_autofree char *absolute_path = mr_make_absolute_path (output_path);
  g_autofree char *directory = g_path_get_dirname (absolute_path);
  g_autofree char *name = g_path_get_basename (output_path);
  g_autofree char *digest = g_compute_checksum_for_string (G_CHECKSUM_SHA1, name, -1);
  g_autofree char *hidden_name = g_strdup_printf (".multires-%.12s", digest);
  g_autoptr (MrDraft) draft = g_new0 (MrDraft, 1);

  draft->output_path = g_strdup (output_path);
  draft->hidden_directory = g_build_filename (directory, hidden_name, NULL);
  draft->private_directory = g_build_filename (draft->hidden_directory, "XXXXXX", NULL);
  remove_tree (draft->hidden_directory);
  if (!mr_create_directory (draft->hidden_directory, error)
      || (!g_mkdtemp_full (draft->private_directory, 0777)
          && !set_directory_error (draft->private_directory, error)))
    return NULL;
  draft->path = g_build_filename (draft->private_directory, name, NULL);
  return g_steal_pointer (&draft);
}

void
mr_draft_free (MrDraft *draft)
{
  remove_tree (draft->private_directory);
  g_rmdir (draft->hidden_directory);
  g_free (draft->output_path);
  g_free (draft->hidden_directory);
  g_free (draft->private_directory);
  g_free (draft->path);
  g_free (draft);
}

const char *
mr_draft_get_path (const MrDraft *draft)
{
  return draft->path;
}

/* Without the synchronization, a power failure could leave an empty file that resuming skips. */
gboolean
mr_draft_publish (MrDraft *draft, gboolean overwrites, GError **error)
{
  g_autoptr (GFile) source = g_file_new_for_path (draft->path);
  g_autoptr (GFile) target = g_file_new_for_path (draft->output_path);
  const int descriptor = g_open (draft->path, O_RDWR, 0);

  if (descriptor < 0)
    return mr_set_errno_error (error, errno);

  const gboolean is_synchronized =
      g_fsync (descriptor) == 0 || errno == EINVAL || mr_set_errno_error (error, errno);

  return g_close (descriptor, is_synchronized ? error : NULL) && is_synchronized
         && g_file_move (source, target, overwrites ? G_FILE_COPY_OVERWRITE : G_FILE_COPY_NONE,
                         NULL, NULL, NULL, error);
}
