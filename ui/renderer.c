#include "ui/renderer.h"

typedef struct
{
  GVariant *settings; /* NULL if there is no request */
  MrViewport viewport;
} RenderRequest;

struct MrRenderer
{
  const MrPreviewSource *source;
  RenderRequest running, pending; /* the worker thread owns `running` */
  GThread *thread;                /* not a GTask, which mr_renderer_free could not join */
  MrPreviewImageFunc callback;
  void *user_data;
};

static void start_pending_request (MrRenderer *renderer);

static MrPreviewImage *
join_worker (MrRenderer *renderer)
{
  MrPreviewImage *preview_image = g_thread_join (g_steal_pointer (&renderer->thread));

  g_clear_pointer (&renderer->running.settings, g_variant_unref);
  return preview_image;
}

static gboolean
deliver_image (void *user_data)
{
  MrRenderer *renderer = user_data;
  MrPreviewImage *preview_image = join_worker (renderer);

  start_pending_request (renderer);
  renderer->callback (preview_image, !renderer->thread, renderer->user_data);
  return G_SOURCE_REMOVE;
}

static void *
run_worker (void *user_data)
{
  MrRenderer *renderer = user_data;
  MrPreviewImage *preview_image = g_new0 (MrPreviewImage, 1);

  preview_image->viewport = renderer->running.viewport;
  renderer->source->render_filtered (renderer->source, renderer->running.settings, preview_image);
  g_idle_add (deliver_image, renderer);
  return preview_image;
}

static void
start_pending_request (MrRenderer *renderer)
{
  if (renderer->thread || !renderer->pending.settings)
    return;
  renderer->running = renderer->pending;
  renderer->pending.settings = NULL;
  renderer->thread = g_thread_new ("preview", run_worker, renderer);
}

MrRenderer *
mr_renderer_new (const MrPreviewSource *source, MrPreviewImageFunc callback, void *user_data)
{
  const MrRenderer renderer = { .source = source, .callback = callback, .user_data = user_data };

  return g_memdup2 (&renderer, sizeof renderer);
}

void
mr_renderer_free (MrRenderer *renderer)
{
  if (renderer->thread)
    mr_preview_image_free (join_worker (renderer));
  g_idle_remove_by_data (renderer);
  g_clear_pointer (&renderer->pending.settings, g_variant_unref);
  g_free (renderer);
}

void
mr_renderer_request_image (MrRenderer *renderer, GVariant *settings, const MrViewport *viewport)
{
  g_clear_pointer (&renderer->pending.settings, g_variant_unref);
  renderer->pending = (RenderRequest){ g_variant_ref (settings), *viewport };
  start_pending_request (renderer);
}
