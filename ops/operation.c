#include "ops/operation.h"

#include <string.h>

#include "engine/tuning.h"
#include "ops/bridge/accessors.h"

/* Requested regions are rounded out to tiles of 2^9 pixels a side. GIMP shrinks its requests when
 * they are slow, and small regions would be mostly halo, and slower still. */
#define CACHE_TILE_LEVEL 9

G_DEFINE_DYNAMIC_TYPE_EXTENDED (MrOperation, mr_operation, GEGL_TYPE_OPERATION_FILTER,
                                G_TYPE_FLAG_ABSTRACT, {})

static const MrOperationClass *
get_operation_class (GeglOperation *operation)
{
  return (const MrOperationClass *) G_OBJECT_GET_CLASS (operation);
}

static MrNodeInputs
get_node_inputs (GeglOperation *operation)
{
  g_autofree void *settings = get_operation_class (operation)->get_settings (operation);

  return mr_get_node_inputs (operation, get_operation_class (operation)->filter, settings);
}

static void
attach (GeglOperation *operation)
{
  GEGL_OPERATION_CLASS (mr_operation_parent_class)->attach (operation);
  mr_create_pads (operation, get_operation_class (operation)->filter,
                  get_operation_class (operation)->pad_labels);
}

static void
prepare (GeglOperation *operation)
{
  const MrNodeInputs inputs = get_node_inputs (operation);
  const Babl *result = g_object_get_data (G_OBJECT (operation->node), MR_RESULT_FORMAT_KEY);

  for (int pad = 0; pad < mr_count_pads (get_operation_class (operation)->filter); pad++)
    gegl_operation_set_format (operation, mr_pad_names[pad],
                               pad == MR_PAD_MASK && inputs.mask_formats.input
                                   ? inputs.mask_formats.input
                                   : inputs.formats.input);
  if (!result)
    result = inputs.formats.cmyk_output ? inputs.formats.cmyk_output : inputs.formats.output;
  gegl_operation_set_format (operation, "output", result);
}

static GeglRectangle
get_bounding_box (GeglOperation *operation)
{
  return get_node_inputs (operation).output_bounds;
}

/* An unbounded input is passed through, which is equivalent to a radius of 0. */
static bool
is_within_limits (const MrNodeInputs *inputs)
{
  return !gegl_rectangle_is_empty (&inputs->bounds)
         && MAX (inputs->bounds.width, inputs->frame_height) <= MR_MAX_IMAGE_SIDE;
}

/* Clips `rect`, which is relative to `bounds`, and returns it in absolute coordinates. */
static GeglRectangle
clip_to_absolute_rect (MrRect rect, const GeglRectangle *bounds)
{
  rect = mr_rect_intersect (rect, (MrRect){ 0, 0, bounds->width, bounds->height });
  return (GeglRectangle){ rect.x + bounds->x, rect.y + bounds->y, rect.width, rect.height };
}

/* GEGL does not pass the mipmap level of a requested region, and each level doubles the radius. */
static bool
is_global (GeglOperation *operation)
{
  gboolean renders_mipmaps = FALSE;

  g_object_get (gegl_config (), "mipmap-rendering", &renders_mipmaps, NULL);
  return renders_mipmaps || get_operation_class (operation)->filter->is_global;
}

/* Returns the pixels that `rect` depends on, which are also those that depend on it. */
static GeglRectangle
grow_by_radius (GeglOperation *operation, const GeglRectangle *rect)
{
  const MrNodeInputs inputs = get_node_inputs (operation);
  const MrFilter *filter = get_operation_class (operation)->filter;

  if (!is_within_limits (&inputs))
    return *rect;
  if (is_global (operation) || filter->inputs != MR_INPUTS_SINGLE)
    return inputs.bounds;

  g_autofree void *settings = get_operation_class (operation)->get_settings (operation);
  return clip_to_absolute_rect (
      mr_rect_grow (mr_get_relative_intersection (rect, &inputs.bounds),
                    mr_filter_get_radius (filter, settings, &inputs.formats.format)),
      &inputs.bounds);
}

static GeglRectangle
get_cached_region (GeglOperation *operation, const GeglRectangle *roi)
{
  const MrNodeInputs inputs = get_node_inputs (operation);

  if (!is_within_limits (&inputs))
    return *roi;
  if (is_global (operation) || inputs.output_bounds.height > inputs.frame_height)
    return inputs.output_bounds;
  return clip_to_absolute_rect (
      mr_rect_to_level (mr_rect_to_level (mr_get_relative_intersection (roi, &inputs.output_bounds),
                                          0, CACHE_TILE_LEVEL),
                        CACHE_TILE_LEVEL, 0),
      &inputs.output_bounds);
}

/* A change of the input's bounding box moves every sampled block, so it invalidates the cache. */
static void
update_analyzed_bounds (MrOperation *self, const GeglRectangle *bounds)
{
  if (!gegl_rectangle_equal (&self->analyzed_bounds, bounds))
    mr_statistics_cache_invalidate (self->statistics_cache, (MrRect){ 0, 0, G_MAXINT, G_MAXINT });
  self->analyzed_bounds = *bounds;
}

static GeglRectangle
get_required_for_output (GeglOperation *operation, const char *pad G_GNUC_UNUSED,
                         const GeglRectangle *roi)
{
  MrOperation *self = (MrOperation *) operation;
  const MrFilter *filter = get_operation_class (operation)->filter;
  const MrNodeInputs inputs = get_node_inputs (operation);
  const GeglRectangle bounds = inputs.bounds;
  const MrImage image = { bounds.width, bounds.height, inputs.formats.format,
                          inputs.mask_formats.format };
  g_autofree void *settings = get_operation_class (operation)->get_settings (operation);
  const MrEstimator *estimator = mr_filter_choose_estimator (filter, settings, &image.format);
  GeglRectangle required = grow_by_radius (operation, roi);

  update_analyzed_bounds (self, &bounds);
  if (estimator && is_within_limits (&inputs) && !mr_filter_is_neutral (filter, settings))
    {
      const GeglRectangle dirty_rect = clip_to_absolute_rect (
          mr_statistics_cache_get_dirty_rect (self->statistics_cache, estimator, &image), &bounds);
      gegl_rectangle_bounding_box (&required, &required, &dirty_rect);
    }
  return required;
}

static GeglRectangle
get_invalidated_by_change (GeglOperation *operation, const char *pad G_GNUC_UNUSED,
                           const GeglRectangle *changed)
{
  MrOperation *self = (MrOperation *) operation;
  GeglRectangle affected = grow_by_radius (operation, changed);

  mr_statistics_cache_invalidate (self->statistics_cache,
                                  mr_get_relative_intersection (changed, &self->analyzed_bounds));
  gegl_rectangle_bounding_box (&affected, &affected, changed);
  return affected;
}

/* Whether an edit has changed the estimates is known only after its blocks are measured again. If
 * it has, all previously rendered output is invalid. */
static void
update_rendered_estimates (MrOperation *self, const MrEstimates *estimates)
{
  const MrNamedValues values = mr_estimates_list_values (estimates);
  bool changed = false;

  for (int i = 0; i < self->rendered_estimates.count && i < values.count; i++)
    changed |= self->rendered_estimates.items[i].value != values.items[i].value;
  self->rendered_estimates = values;
  if (changed && !is_global (GEGL_OPERATION (self)))
    gegl_operation_invalidate (GEGL_OPERATION (self), NULL, FALSE);
}

static MrPreferences
load_preferences (void)
{
  static int has_warned;
  g_autoptr (GError) error = NULL;
  MrPreferences preferences;

  if (!mr_preferences_load (&preferences, &error)
      && g_atomic_int_compare_and_exchange (&has_warned, 0, 1))
    g_warning ("%s", error->message);
  return preferences;
}

static MrReport
run_job (GeglOperation *operation, MrJob job, const MrBufferAccessor *output, int frame_count)
{
  MrOutputAccessor sink = { .accessor = *output };

  job.context.sink = mr_make_sink_accessor (&sink, operation, job.region, frame_count);
  return mr_run_job (&job);
}

static MrInkModel
get_ink_model (GeglOperation *operation, const Babl *space)
{
  const MrInkModel *calibrated = g_object_get_data (G_OBJECT (operation->node), MR_INK_MODEL_KEY);
  MrInkModel model;

  if (calibrated)
    model = *calibrated;
  else
    mr_ink_model_init (&model, space);
  model.space = space;
  return model;
}

/* The R'G'B' result is buffered, because its separation can depend on the run's estimates. */
static MrReport
run_cmyk_job (GeglOperation *operation, MrJob job, const MrBufferAccessor *sources,
              const MrBufferAccessor *output, int frame_count)
{
  const MrPixelSourceFunc get_pixel_source = get_operation_class (operation)->get_pixel_source;
  const GeglRectangle *frame = &output->layout.first_frame;
  const GeglRectangle extent = { 0, 0, frame->width, frame->height * frame_count };
  g_autoptr (GeglBuffer) buffer = gegl_buffer_new (&extent, output->format);
  const MrBufferAccessor result = { buffer, output->format,
                                    .layout = mr_make_frame_layout (&extent, frame->height, 0) };
  const MrSeparation separation = { sources[MR_PAD_INPUT].ink_model, sources,
                                    mr_filter_count_frames (job.filter, job.settings).input,
                                    &result, output };
  const MrReport report = run_job (operation, job, &result, frame_count);

  for (int i = 0; report.status == MR_STATUS_DONE && i < frame_count; i++)
    {
      const MrPixelSource source = get_pixel_source
                                       ? get_pixel_source (operation, &report.estimates, i)
                                       : (MrPixelSource){ 0 };

      mr_separate_frame (&separation, i, job.region,
                         get_pixel_source || job.filter->inputs == MR_INPUTS_SINGLE ? &source
                                                                                    : NULL);
    }
  return report;
}

static gboolean
process (GeglOperation *operation, GeglOperationContext *context,
         const char *output_pad G_GNUC_UNUSED, const GeglRectangle *roi, int level)
{
  MrOperation *self = (MrOperation *) operation;
  const MrFilter *filter = get_operation_class (operation)->filter;
  g_autofree void *settings = get_operation_class (operation)->get_settings (operation);
  const MrNodeInputs inputs = mr_get_node_inputs (operation, filter, settings);
  const MrFrameLayout stack = mr_make_frame_layout (&inputs.bounds, inputs.frame_height, level);
  const int frame_height = MAX (inputs.frame_height, 1),
            output_frame_count = inputs.output_bounds.height / frame_height;
  const GeglRectangle requested =
      output_frame_count > 1 ? stack.first_frame : mr_scale_rectangle_to_level (*roi, level);
  /* A height that is not a multiple of the frame count is passed unscaled, so that the engine
   * rejects it. The scaled height might be a multiple. */
  const int input_frame_count = mr_filter_count_frames (filter, settings).input;
  const int height = inputs.bounds.height % input_frame_count
                         ? inputs.bounds.height
                         : stack.first_frame.height * input_frame_count;
  const Babl *cmyk_format = inputs.formats.cmyk_input;
  MrInkModel ink_model;
  MrBufferAccessor sources[MR_PAD_COUNT] = { 0 };
  MrJob job = {
    .filter = filter,
    .settings = settings,
    .image = { stack.first_frame.width, height, inputs.formats.format, inputs.mask_formats.format },
    .region = mr_get_relative_intersection (&requested, &stack.first_frame),
    .context = { .threads = mr_get_gegl_threads (), .memory_bytes = mr_get_gegl_cache_size () },
    .preferences = load_preferences (),
    .statistics_cache = level == 0 ? self->statistics_cache : NULL,
    .run_count =
        GPOINTER_TO_UINT (g_object_get_data (G_OBJECT (operation->node), MR_RUN_COUNT_KEY)),
  };
  MrReport report = { .status = MR_STATUS_NEUTRAL };

  if (cmyk_format)
    ink_model = get_ink_model (operation, babl_format_get_space (cmyk_format));
  for (int pad = 0; pad < mr_count_pads (filter); pad++)
    {
      sources[pad] = (MrBufferAccessor){
        GEGL_BUFFER (gegl_operation_context_get_object (context, mr_pad_names[pad])),
        gegl_operation_get_format (operation, mr_pad_names[pad]), .layout = stack,
        .ink_model = cmyk_format && pad != MR_PAD_MASK ? &ink_model : NULL
      };
      if (gegl_operation_get_source_node (operation, mr_pad_names[pad]))
        job.context.sources[pad] = mr_make_source_accessor (&sources[pad]);
    }
  if (!mr_rect_is_empty (job.region))
    {
      const MrBufferAccessor output = { gegl_operation_context_get_target (context, "output"),
                                        inputs.formats.output, .layout = stack };

      gegl_operation_progress (operation, 0.0, NULL);
      report = cmyk_format ? run_cmyk_job (operation, job, sources, &output, output_frame_count)
                           : run_job (operation, job, &output, output_frame_count);
      gegl_operation_progress (operation, 1.0, NULL);
    }

  if (report.status == MR_STATUS_DONE && level == 0)
    update_rendered_estimates (self, &report.estimates);
  /* GEGL ignores a FALSE return and would show black. */
  if (report.status != MR_STATUS_DONE)
    gegl_operation_context_set_object (context, "output",
                                       gegl_operation_context_get_object (context, "input"));
  g_object_set_data_full (G_OBJECT (operation->node), MR_REPORT_KEY,
                          g_variant_ref_sink (mr_report_to_variant (&report)),
                          (GDestroyNotify) g_variant_unref);
  return TRUE;
}

static void
finalize (GObject *object)
{
  mr_statistics_cache_free (((MrOperation *) object)->statistics_cache);
  G_OBJECT_CLASS (mr_operation_parent_class)->finalize (object);
}

static void
mr_operation_init (MrOperation *self)
{
  self->statistics_cache = mr_statistics_cache_new ();
}

static void
mr_operation_class_init (MrOperationClass *klass)
{
  GeglOperationClass *operation_class = GEGL_OPERATION_CLASS (klass);

  G_OBJECT_CLASS (klass)->finalize = finalize;
  operation_class->attach = attach;
  operation_class->prepare = prepare;
  operation_class->get_bounding_box = get_bounding_box;
  operation_class->process = process;
  operation_class->get_cached_region = get_cached_region;
  operation_class->get_required_for_output = get_required_for_output;
  operation_class->get_invalidated_by_change = get_invalidated_by_change;
  /* The engine divides the work among GEGL's threads itself. */
  operation_class->threaded = FALSE;
  operation_class->want_in_place = FALSE;
}

static void
mr_operation_class_finalize (MrOperationClass *klass G_GNUC_UNUSED)
{
}

void
mr_operation_register (GTypeModule *module)
{
  mr_operation_register_type (module);
}

void
mr_operation_class_describe (void *klass, const MrOperationInfo *info)
{
  static const char *const input_kind_names[] = { NULL, "pair", "masked-pair", "frames" };
  MrOperationClass *self = klass;
  g_autofree char *name = g_strconcat ("multires:", info->filter->name, NULL);

  self->filter = info->filter;
  self->get_settings = info->get_settings;
  self->get_pixel_source = info->get_pixel_source;
  memcpy (self->pad_labels, info->pad_labels, sizeof self->pad_labels);
  /* No op-version: GIMP drops a saved filter whenever that changes. */
  gegl_operation_class_set_keys (GEGL_OPERATION_CLASS (klass), "name", name, "title", info->title,
                                 "categories", info->categories, "description", info->description,
                                 "multires:build", mr_get_build_id (), NULL);
  /* GIMP passes only one layer to an operation, so the plug-in registers the menu entries of
   * filters with several inputs. */
  if (info->filter->inputs == MR_INPUTS_SINGLE)
    gegl_operation_class_set_keys (GEGL_OPERATION_CLASS (klass), "gimp:menu-path",
                                   "<Image>/Filters/Multires", "gimp:menu-label", info->menu_label,
                                   NULL);
  else
    gegl_operation_class_set_keys (GEGL_OPERATION_CLASS (klass), "multires:inputs",
                                   input_kind_names[info->filter->inputs], "multires:menu-label",
                                   info->menu_label, NULL);
}
