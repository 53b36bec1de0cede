/* An output that is written in a hidden directory, and moved into place only when complete. */
#pragma once

#include <gio/gio.h>

typedef struct MrDraft MrDraft;

/* Creates the output's directory, and removes what a killed run left of the same output. */
MrDraft *mr_draft_new (const char *output_path, GError **error);

/* Removes whatever has not been published. */
void mr_draft_free (MrDraft *draft);
G_DEFINE_AUTOPTR_CLEANUP_FUNC (MrDraft, mr_draft_free)

/* Has the output's file name, which some formats record. Its directory may hold temporary files. */
const char *mr_draft_get_path (const MrDraft *draft);

/* Synchronizes the file to the disk and renames it. */
gboolean mr_draft_publish (MrDraft *draft, gboolean overwrites, GError **error);

gboolean mr_create_directory (const char *path, GError **error);
