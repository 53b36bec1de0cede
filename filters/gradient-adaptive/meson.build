filter = {
  'sources': files(
    'gradient-adaptive.c',
  ),
  'span_kernels': files('kernels.c'),
  'operations': ['gradient-adaptive'],
}
