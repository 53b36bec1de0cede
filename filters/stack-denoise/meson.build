filter = {
  'sources': files(
    'analysis.c',
    'frame-difference.c',
    'frame-pair.c',
    'global-shift.c',
    'settings.c',
    'stack-denoise.c',
  ),
  'span_kernels': files('kernels.c'),
  'operations': ['stack-denoise'],
}
