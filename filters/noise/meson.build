filter = {
  'sources': files(
    'bins.c',
    'black-samples.c',
    'blocks.c',
    'curve.c',
    'estimate.c',
    'model-fit.c',
  ),
  'custom_kernels': ['opponent'],
}
