filter = {
  'sources': files(
    'local-laplacian.c',
    'remapping.c',
    'tone-curve.c',
  ),
  'custom_kernels': ['laplacian-analyze', 'laplacian-finish'],
  'operations': ['local-laplacian'],
}
