filter = {
  'sources': files(
    'blur.c',
    'components.c',
    'gaussian-pyramid.c',
    'tonal-range.c',
  ),
  'span_kernels': files('kernels.c'),
  'custom_kernels': ['reduce'],
}
