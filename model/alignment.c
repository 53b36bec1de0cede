#include "model/alignment.h"

#include <glib/gi18n-lib.h>
#include <math.h>

#include "core/error.h"
#include "model/layer-distance.h"
#include "model/pixels.h"
#include "model/warp.h"

/* The maximum number of target layers tried for each layer, and of reference layers tried. */
#define MAX_ATTEMPTS 3

/* In pixels. A smaller displacement is within the measurement error and is not resampled. */
#define MIN_DISPLACEMENT 0.05

typedef struct
{
  const MrLayers *layers;
  GeglNode *align_node;
  MrLayerAlignment *alignment;
  double *distances; /* infinite for a pair that has failed */
  int *attempts;
  /* For each matched layer, the nearest layer in its chain of matches that is exactly aligned. */
  int *anchor_indices;
} Aligner;

void
mr_layer_alignment_free (MrLayerAlignment *alignment)
{
  for (int i = 0; i < alignment->layer_count; i++)
    g_free (alignment->transforms[i].failure_reason);
  g_clear_pointer (&alignment->layers, mr_layers_free);
  g_clear_pointer (&alignment->report, g_variant_unref);
  g_free (alignment);
}

static GeglBuffer *
ensure_alpha (GeglBuffer *pixels)
{
  const Babl *format = gegl_buffer_get_format (pixels);

  return babl_format_has_alpha (format)
             ? g_object_ref (pixels)
             : mr_pixels_convert (pixels, gegl_buffer_get_extent (pixels),
                                  mr_derive_format_with_alpha (format, TRUE));
}

static GeglMatrix3
make_translation (double x, double y)
{
  return (GeglMatrix3){ { { 1, 0, x }, { 0, 1, y }, { 0, 0, 1 } } };
}

static GeglMatrix3
compose_transforms (const GeglMatrix3 *second, const GeglMatrix3 *first)
{
  GeglMatrix3 product;

  gegl_matrix3_multiply (second, first, &product);
  for (int i = 0; i < 9; i++)
    product.coeff[i / 3][i % 3] /= product.coeff[2][2];
  return product;
}

/* Returns the forward transform in image coordinates. The report holds the inverse transform, in
 * pixel indices relative to the origin of `result_rect`. */
static GeglMatrix3
read_report_matrix (GVariant *report, const GeglRectangle *result_rect)
{
  g_autoptr (GVariant) estimates = g_variant_lookup_value (report, "findings", NULL);
  const GeglMatrix3 to_pixel_indices =
      make_translation (-result_rect->x - 0.5, -result_rect->y - 0.5);
  const GeglMatrix3 from_pixel_indices =
      make_translation (result_rect->x + 0.5, result_rect->y + 0.5);
  GeglMatrix3 matrix = make_translation (0, 0);

  for (int i = 0; i < 9; i++)
    g_variant_lookup (estimates, (char[]){ 'h', (char) ('1' + i / 3), (char) ('1' + i % 3), '\0' },
                      "d", &matrix.coeff[i / 3][i % 3]);
  gegl_matrix3_invert (&matrix);
  matrix = compose_transforms (&matrix, &to_pixel_indices);
  return compose_transforms (&from_pixel_indices, &matrix);
}

/* Returns the rectangle to which a transformed layer is cropped. */
static GeglRectangle
get_transform_limit (const MrLayers *layers)
{
  const GeglRectangle *bounds = &layers->bounds;

  return layers->stack ? *bounds
                       : (GeglRectangle){ bounds->x - bounds->width, bounds->y - bounds->height,
                                          3 * bounds->width, 3 * bounds->height };
}

static void
store_resampled_layer (const Aligner *aligner, int index, GeglBuffer *result)
{
  const MrLayer *original = &aligner->layers->items[index];
  const GeglMatrix3 *matrix = &aligner->alignment->transforms[index].matrix;
  const GeglRectangle limit = get_transform_limit (aligner->layers);
  const GeglRectangle rect =
      mr_warp_get_bounds (matrix, gegl_buffer_get_extent (original->pixels), &limit);
  MrLayer *resampled =
      mr_layers_init_layer (aligner->alignment->layers, index, original->name, &rect);
  GeglRectangle inner, borders[4];

  gegl_rectangle_intersect (&inner, &rect, gegl_buffer_get_extent (result));
  mr_pixels_copy_in_parallel (result, resampled->pixels, &inner);
  for (int i = gegl_rectangle_subtract (borders, &rect, &inner); i-- > 0;)
    mr_warp_pixels (matrix, original->pixels, GEGL_ABYSS_NONE, resampled->pixels, &borders[i]);
  if (original->mask)
    {
      resampled->mask = gegl_buffer_new (&rect, gegl_buffer_get_format (original->mask));
      mr_warp_pixels (matrix, original->mask, GEGL_ABYSS_CLAMP, resampled->mask, &rect);
    }
}

static void
copy_unchanged_layer (MrLayers *layers, int index, const MrLayer *original)
{
  const GeglRectangle *rect = gegl_buffer_get_extent (original->pixels);
  MrLayer *copy = mr_layers_init_layer (layers, index, original->name, rect);

  mr_pixels_copy_in_parallel (original->pixels, copy->pixels, rect);
  g_set_object (&copy->mask, original->mask);
}

/* Registers layer `index` to the aligned version of layer `target_index`, stores the transform's
 * matrix, and returns the resampled pixels, or NULL on error. */
static GeglBuffer *
register_layer (const Aligner *aligner, int index, int target_index, GError **error)
{
  MrLayerAlignment *alignment = aligner->alignment;
  GeglBuffer *original = aligner->layers->items[index].pixels;
  const gboolean is_target_resampled = alignment->transforms[target_index].is_resampled;
  /* A resampled target has alpha. Add it here too, or the operation would convert with babl. */
  g_autoptr (GeglBuffer) pixels =
      is_target_resampled ? ensure_alpha (original) : g_object_ref (original);
  g_autoptr (MrFilterGraph) graph = mr_filter_graph_new (pixels, NULL);

  mr_filter_graph_set_node (graph, aligner->align_node);
  mr_filter_graph_connect_input (
      graph, "aux",
      (is_target_resampled ? alignment->layers : aligner->layers)->items[target_index].pixels);

  g_autoptr (GeglBuffer) result = mr_filter_graph_render (graph, NULL, error);

  if (!result)
    return NULL;
  g_clear_pointer (&alignment->report, g_variant_unref);
  alignment->report = g_variant_ref (mr_filter_graph_get_report (graph));
  alignment->transforms[index].matrix =
      read_report_matrix (alignment->report, gegl_buffer_get_extent (result));
  return g_steal_pointer (&result);
}

static gboolean
needs_resampling (const GeglMatrix3 *transform, const MrLayer *layer)
{
  return mr_warp_get_max_displacement (transform, gegl_buffer_get_extent (layer->pixels))
         >= MIN_DISPLACEMENT;
}

/* A target that was not resampled has a residual offset, which would accumulate along a chain of
 * matches. Its transform is therefore composed with the layer's, and a layer that then needs
 * resampling is registered to the target's anchor instead. */
static gboolean
match_layer (const Aligner *aligner, int index, int target_index, GError **error)
{
  const MrLayer *layer = &aligner->layers->items[index];
  const int anchor_index = aligner->anchor_indices[target_index];
  MrLayerTransform *transforms = aligner->alignment->transforms, *transform = &transforms[index];
  g_autoptr (GeglBuffer) result = register_layer (aligner, index, target_index, error);

  if (!result)
    return FALSE;
  if (anchor_index != target_index)
    {
      const GeglMatrix3 composed =
          compose_transforms (&transforms[target_index].matrix, &transform->matrix);
      g_autoptr (GeglBuffer) anchor_result = NULL;

      if (!needs_resampling (&composed, layer))
        transform->matrix = composed;
      else if ((anchor_result = register_layer (aligner, index, anchor_index, NULL)))
        g_set_object (&result, anchor_result);
    }
  transform->is_resampled = needs_resampling (&transform->matrix, layer);
  aligner->anchor_indices[index] =
      transform->is_resampled || gegl_matrix3_is_identity (&transform->matrix) ? index
                                                                               : anchor_index;
  if (transform->is_resampled)
    store_resampled_layer (aligner, index, result);
  return TRUE;
}

/* Returns the index in `distances` of the nearest pair of an unaligned layer (the row) and an
 * aligned layer (the column), or -1 if there is none. */
static int
find_nearest_pair (const Aligner *aligner)
{
  const MrLayerTransform *transforms = aligner->alignment->transforms;
  const int layer_count = aligner->layers->layer_count;
  double min_distance = INFINITY;
  int nearest_pair = -1;

  for (int pair = 0; pair < layer_count * layer_count; pair++)
    if (transforms[pair / layer_count].failure_reason
        && aligner->attempts[pair / layer_count] < MAX_ATTEMPTS
        && !transforms[pair % layer_count].failure_reason
        && aligner->distances[pair] < min_distance)
      {
        min_distance = aligner->distances[pair];
        nearest_pair = pair;
      }
  return nearest_pair;
}

static gboolean
match_all_layers (const Aligner *aligner, MrProgressFunc progress, GCancellable *cancellable,
                  GError **error)
{
  const int layer_count = aligner->layers->layer_count;

  for (int pair, matched_count = 0; (pair = find_nearest_pair (aligner)) >= 0;)
    {
      char **failure_reason = &aligner->alignment->transforms[pair / layer_count].failure_reason;
      g_autoptr (GError) match_error = NULL;

      if (g_cancellable_set_error_if_cancelled (cancellable, error))
        return FALSE;
      g_clear_pointer (failure_reason, g_free);
      if (match_layer (aligner, pair / layer_count, pair % layer_count, &match_error))
        matched_count++;
      else if (g_error_matches (match_error, MR_ERROR, MR_ERROR_CONTENT))
        *failure_reason = g_strdup (match_error->message);
      else
        {
          g_propagate_error (error, g_steal_pointer (&match_error));
          return FALSE;
        }
      aligner->distances[pair] = INFINITY;
      aligner->attempts[pair / layer_count]++;
      if (progress)
        progress ((double) matched_count / layer_count);
    }
  return TRUE;
}

/* Makes a locked layer the reference. Fails if any other layer is locked. */
static gboolean
apply_layer_locks (const MrLayers *layers, int *reference_index, GError **error)
{
  for (int i = layers->layer_count; i-- > 0;)
    if (layers->items[i].is_locked && *reference_index < 0)
      *reference_index = i;
    else if (layers->items[i].is_locked && *reference_index != i)
      {
        g_set_error (error, MR_ERROR, MR_ERROR_LIMIT,
                     _ ("Layer “%s” is locked, but only the reference layer may be locked"),
                     layers->items[i].name);
        return FALSE;
      }
  return TRUE;
}

/* Copies the layers that were not resampled into alignment->layers, or frees it if none was. */
static void
finalize_aligned_layers (MrLayerAlignment *alignment, const MrLayers *layers)
{
  gboolean has_resampled_layer = FALSE;

  for (int i = 0; i < layers->layer_count; i++)
    has_resampled_layer |= alignment->transforms[i].is_resampled;
  if (!has_resampled_layer)
    g_clear_pointer (&alignment->layers, mr_layers_free);
  for (int i = 0; has_resampled_layer && i < layers->layer_count; i++)
    if (!alignment->transforms[i].is_resampled)
      copy_unchanged_layer (alignment->layers, i, &layers->items[i]);
}

static MrLayerAlignment *
align_to_reference (const MrLayers *layers, GeglNode *align_node, int reference_index,
                    MrProgressFunc progress, GCancellable *cancellable, GError **error)
{
  const int layer_count = layers->layer_count;
  g_autoptr (MrLayerAlignment) alignment =
      g_malloc0 (sizeof (MrLayerAlignment) + layer_count * sizeof (MrLayerTransform));
  g_autofree double *distances = mr_compute_layer_distances (layers);
  g_autofree int *attempts = g_new0 (int, layer_count);
  g_autofree int *anchor_indices = g_new (int, layer_count);

  alignment->layer_count = layer_count;
  alignment->reference_index = reference_index;
  alignment->layers =
      mr_layers_new (layer_count, &layers->bounds,
                     mr_derive_format_with_alpha (layers->format, TRUE), !!layers->stack);
  for (int i = 0; i < layer_count; i++)
    {
      anchor_indices[i] = i;
      alignment->transforms[i].matrix = make_translation (0, 0);
      if (i != alignment->reference_index)
        alignment->transforms[i].failure_reason =
            g_strdup (_ ("The layer does not overlap any aligned layer"));
    }
  if (!match_all_layers (
          &(Aligner){ layers, align_node, alignment, distances, attempts, anchor_indices },
          progress, cancellable, error))
    return NULL;
  finalize_aligned_layers (alignment, layers);
  return g_steal_pointer (&alignment);
}

static gboolean
has_matched_layer (const MrLayerAlignment *alignment)
{
  for (int i = 0; i < alignment->layer_count; i++)
    if (i != alignment->reference_index && !alignment->transforms[i].failure_reason)
      return TRUE;
  return FALSE;
}

MrLayerAlignment *
mr_align_layers (const MrLayers *layers, GeglNode *align_node, int reference_index,
                 MrProgressFunc progress, GCancellable *cancellable, GError **error)
{
  if (!apply_layer_locks (layers, &reference_index, error))
    return NULL;
  if (reference_index >= 0)
    return align_to_reference (layers, align_node, reference_index, progress, cancellable, error);

  const int layer_count = layers->layer_count;
  g_autofree double *distances = mr_compute_layer_distances (layers);
  g_autoptr (MrLayerAlignment) first_alignment = NULL;

  /* The medoid may be unrelated to the other layers, so retry with another if nothing matches. */
  for (int attempts = CLAMP (layer_count - 1, 1, MAX_ATTEMPTS); attempts > 0; attempts--)
    {
      const int medoid_index = mr_find_medoid_layer (distances, layer_count);
      g_autoptr (MrLayerAlignment) alignment =
          align_to_reference (layers, align_node, medoid_index, progress, cancellable, error);

      if (!alignment || has_matched_layer (alignment))
        return g_steal_pointer (&alignment);
      if (!first_alignment)
        first_alignment = g_steal_pointer (&alignment);
      for (int i = 0; i < layer_count; i++)
        distances[medoid_index * layer_count + i] = distances[i * layer_count + medoid_index] =
            INFINITY;
    }
  return g_steal_pointer (&first_alignment);
}
