filter = {
  'sources': files(
    'align.c',
    'estimate.c',
    'exposure.c',
    'fit.c',
    'frames.c',
    'histogram-match.c',
    'landmarks.c',
    'patch-selection.c',
    'patch.c',
    'search.c',
  ),
  'span_kernels': files('kernels.c'),
  'custom_kernels': ['resample'],
  'operations': ['align'],
}
