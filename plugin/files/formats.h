/* What the file formats that go through GIMP can store, and how its plug-ins treat them. */
#pragma once

#include "model/batch/codec.h"

typedef enum
{
  MR_FORMAT_FRAMES = 1 << 0,     /* several layers are an animation */
  MR_FORMAT_VARIANTS = 1 << 1,   /* several layers are separate images, such as an icon's sizes */
  MR_FORMAT_INDEXED = 1 << 2,    /* the exporter needs a palette */
  MR_FORMAT_LINEAR = 1 << 3,     /* samples are linear light */
  MR_FORMAT_EXIV2_TAGS = 1 << 4, /* Exiv2 writes its metadata */
  MR_FORMAT_GIMP_TAGS = 1 << 5,  /* only GIMP can write its metadata */
  MR_FORMAT_LENIENT = 1 << 6,    /* the loader accepts a truncated file */
  MR_FORMAT_GRAY = 1 << 7,       /* has no color */
  MR_FORMAT_SCALABLE = 1 << 8    /* loads at another size than was exported */
} MrFormatTraits;

/* The formats whose exporters need explicit arguments. */
typedef enum
{
  MR_EXPORTER_DEFAULT,
  MR_EXPORTER_AVIF,
  MR_EXPORTER_GIF,
  MR_EXPORTER_HEIF,
  MR_EXPORTER_JPEG_XL,
  MR_EXPORTER_PSD,
  MR_EXPORTER_WEBP,
  MR_EXPORTER_XCF
} MrExporter;

typedef struct
{
  const char *extensions; /* separated by spaces */
  MrExporter exporter;
  MrCodecFeatures features;
  MrPageSampleType widest_sample_type;
  MrFormatTraits traits;
} MrGimpFormat;

/* An unknown extension gives a format of 8-bit sRGB with alpha. */
const MrGimpFormat *mr_gimp_format_find (const char *path);
