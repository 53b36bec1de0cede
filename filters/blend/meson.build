filter = {
  'sources': files(
    'blend.c',
  ),
  'span_kernels': files('kernels.c'),
  'operations': ['blend'],
}
