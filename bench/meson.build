executable('multires-bench',
  'align.c',
  'batch.c',
  'denoise-quality.c',
  'denoise.c',
  'devices.c',
  'family.c',
  'huge.c',
  'inputs.c',
  'limits.c',
  'local-laplacian.c',
  'main.c',
  'memory.c',
  'module-load.c',
  'pass-through.c',
  'scheduler.c',
  'stack-denoise.c',
  'timers.c',
  'wide.c',
  dependencies: [batch, support, tuner],
)
if gimp.found()
  subdir('gimp')
endif
