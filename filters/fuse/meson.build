filter = {
  'sources': files(
    'fuse.c',
  ),
  'span_kernels': files('kernels.c'),
  'operations': ['fuse'],
}
