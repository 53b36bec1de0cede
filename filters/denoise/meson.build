filter = {
  'sources': files(
    'denoise.c',
    'level-params.c',
    'passes.c',
  ),
  'custom_kernels': ['bilateral', 'shrink'],
  'operations': ['bilateral-denoise', 'wavelet-denoise'],
}
