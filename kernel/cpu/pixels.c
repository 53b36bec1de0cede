#include "kernel/cpu/pixels.h"

#if MR_LANE_COUNT == 8
#include "kernel/cpu/float-triples.h"
#include "kernel/cpu/triples.h"
#define HAS_TRIPLES 1
#elif defined(MR_NEON)
#include "kernel/cpu/neon-triples.h"
#define HAS_TRIPLES 1
#else
#define HAS_TRIPLES 0
#endif

/* The components of a run, with one array for each channel. */
typedef uint32_t Planar[4][MR_MAX_RUN_LENGTH];

/* If `component_bytes` and `channel_count` are constants, compilers vectorize the loops of these
 * two functions with the best shuffles of the ISA. */
MR_INLINE void
deinterleave (int component_bytes, int channel_count, const void *restrict run, int pixel_count,
              Planar planar)
{
  for (ptrdiff_t i = 0; i < pixel_count; i++)
    {
      MR_UNROLL
      for (int c = 0; c < channel_count; c++)
        {
          const ptrdiff_t index = i * channel_count + c;
          /* NOLINTNEXTLINE(clang-analyzer-core.uninitialized.Assign): mr_gather_run fills it. */
          planar[c][i] = component_bytes == 1   ? ((const uint8_t *) run)[index]
                         : component_bytes == 2 ? ((const uint16_t *) run)[index]
                                                : ((const uint32_t *) run)[index];
        }
    }
}

MR_INLINE void
interleave (int component_bytes, int channel_count, Planar planar, int pixel_count,
            void *restrict run)
{
  for (ptrdiff_t i = 0; i < pixel_count; i++)
    {
      MR_UNROLL
      for (int c = 0; c < channel_count; c++)
        {
          if (component_bytes == 2)
            ((uint16_t *) run)[i * channel_count + c] = (uint16_t) planar[c][i];
          else
            ((uint32_t *) run)[i * channel_count + c] = planar[c][i];
        }
    }
}

/* Returns true for the most common pixel layouts, for which load_components is about twice as
 * fast as deinterleave. */
MR_INLINE bool
has_direct_load (int component_bytes, int channel_count)
{
  return channel_count == 3 ? HAS_TRIPLES : channel_count == 4 && component_bytes < 4;
}

MR_INLINE void
load_components (int component_bytes, int channel_count, const char *address, MrBits bits[4])
{
  MrFloatVector words[2] = { { 0 } };

#if HAS_TRIPLES
  if (channel_count == 3)
    {
      if (component_bytes == 1)
        mr_load_u8_triples (address, bits);
      else if (component_bytes == 2)
        mr_load_u16_triples (address, bits);
      else
        mr_load_float_triples (address, bits);
      return;
    }
#endif
  if (component_bytes == 1)
    words[0] = mr_load_vector (address, 0);
  else
    mr_load_deinterleaved (address, 0, &words[0], &words[1]);
  MR_UNROLL
  for (int c = 0; c < channel_count; c++)
    bits[c] = mr_to_bits (words[c * component_bytes / 4]) >> 8 * (c * component_bytes % 4)
              & ((1u << 8 * component_bytes) - 1);
}

MR_INLINE void
read_pixels_specialized (MrFormat format, const MrView *view, int x, int y, int vector_count,
                         MrPixel *pixels)
{
  const MrComponentType type = format.type;
  const int channel_count = mr_format_get_channel_count (&format);
  const int component_bytes = mr_get_component_bytes (type),
            pixel_count = vector_count * MR_LANE_COUNT;
  _Alignas(MrFloatVector) char scratch[MR_MAX_RUN_LENGTH * MR_MAX_PIXEL_BYTES];
  _Alignas(MrFloatVector) Planar planar;
  const char *run =
      mr_read_run (view, 0, x, y, pixel_count, (size_t) component_bytes * channel_count, scratch);

  if (!has_direct_load (component_bytes, channel_count))
    deinterleave (component_bytes, channel_count, run, pixel_count, planar);
  for (int i = 0; i < pixel_count; i += MR_LANE_COUNT)
    {
      MrBits bits[4];

      if (has_direct_load (component_bytes, channel_count))
        load_components (component_bytes, channel_count,
                         run + (ptrdiff_t) i * component_bytes * channel_count, bits);
      else
        {
          MR_UNROLL
          for (int c = 0; c < channel_count; c++)
            bits[c] = mr_to_bits (mr_load_vector (planar[c], i));
        }
      *pixels++ = mr_pixel_from_bits (type, channel_count, bits);
    }
}

MR_INLINE void
write_pixels_specialized (MrFormat source_format, const MrView *view, int x, int y,
                          int vector_count, const MrPixel *pixels)
{
  const MrComponentType type = mr_get_sink_format (&source_format).type;
  const int channel_count = mr_format_get_channel_count (&source_format);
  const int pixel_count = vector_count * MR_LANE_COUNT;
  const bool is_inside = mr_rect_has_row (view->rect, y) && x >= view->rect.x
                         && x + pixel_count <= view->rect.x + view->rect.width;
  _Alignas(MrFloatVector) char scratch[MR_MAX_RUN_LENGTH * MR_MAX_PIXEL_BYTES];
  _Alignas(MrFloatVector) Planar planar;
  char *run = is_inside ? mr_view_get_address (view, 0, x, y) : scratch;
  const bool stores_triples = HAS_TRIPLES && channel_count == 3;

  for (int i = 0; i < pixel_count; i += MR_LANE_COUNT)
    {
      MrBits bits[4];

      mr_pixel_to_bits (type, channel_count, pixels++, bits);
#if HAS_TRIPLES
      if (stores_triples && type == MR_FLOAT)
        mr_store_float_triples (run + (ptrdiff_t) i * 12, bits);
      else if (stores_triples)
        mr_store_u16_triples (run + (ptrdiff_t) i * 6, bits);
#endif
      MR_UNROLL
      for (int c = 0; c < channel_count; c++)
        if (!stores_triples)
          mr_store_vector (planar[c], i, mr_from_bits (bits[c]));
    }
  if (!stores_triples)
    interleave (mr_get_component_bytes (type), channel_count, planar, pixel_count, run);
  if (!is_inside)
    mr_write_run (view, 0, x, y, pixel_count, scratch);
}

void
mr_read_pixels (const MrView *view, const MrFormat *format, int x, int y, int vector_count,
                MrPixel *pixels)
{
  MR_SPECIALIZE (format, read_pixels_specialized, view, x, y, vector_count, pixels);
}

void
mr_write_pixels (const MrView *view, const MrFormat *source_format, int x, int y, int vector_count,
                 const MrPixel *pixels)
{
  MR_SPECIALIZE (source_format, write_pixels_specialized, view, x, y, vector_count, pixels);
}

void
mr_decode_pixel_block (const MrView *view, const MrFormat *format, MrPixelBlock *block)
{
  block->width = view->rect.width;
  block->height = view->rect.height;
  block->format = format;
  for (int y = 0; y < block->height; y++)
    {
      MrPixel pixels[MR_PIXEL_BLOCK_SIZE / MR_LANE_COUNT],
          decoded[MR_PIXEL_BLOCK_SIZE / MR_LANE_COUNT];

      mr_read_pixels (view, format, view->rect.x, view->rect.y + y, G_N_ELEMENTS (pixels), pixels);
      mr_pixels_decode (format, G_N_ELEMENTS (pixels), pixels, decoded);
      for (int x = 0; x < MR_PIXEL_BLOCK_SIZE; x += MR_LANE_COUNT)
        {
          mr_store_vector (block->weight[y], x, decoded[x / MR_LANE_COUNT].alpha);
          for (int c = 0; c < 3; c++)
            mr_store_vector (block->color[c][y], x, decoded[x / MR_LANE_COUNT].color[c]);
        }
    }
}
