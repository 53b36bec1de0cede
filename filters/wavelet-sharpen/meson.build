filter = {
  'sources': files(
    'band-params.c',
    'wavelet-sharpen.c',
  ),
  'span_kernels': files('kernels.c'),
  'operations': ['wavelet-sharpen'],
}
