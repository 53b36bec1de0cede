# The one list of filters. Each directory's meson.build sets `filter`, a dictionary of:
#   sources         host code
#   span_kernels    the file that defines its span kernels' entry points
#   custom_kernels  names of files in both cpu/kernels/ and cuda/kernels/, without the extension
#   operations      NAME for each ops/multires-NAME.c
filter_directories = [
  'align',
  'blend',
  'common',
  'denoise',
  'fuse',
  'gradient-adaptive',
  'local-laplacian',
  'noise',
  'stack-denoise',
  'wavelet-sharpen',
]

filters = {}
filter_sources = []
includes = []
modules = []
foreach directory : filter_directories
  subdir(directory)
  filters += {directory: filter}
  filter_sources += filter['sources']
  includes += '#include "filters/@0@/kernels.h"'.format(directory)
  modules += 'MODULE (@0@, MR_@1@_KERNELS)'.format(directory.underscorify(),
                                                   directory.underscorify().to_upper())
endforeach

configure_file(input: 'modules.h.in', output: 'modules.h',
  configuration: {'includes': '\n'.join(includes), 'modules': ' '.join(modules)},
)

filters_library = static_library('filters', 'registry.c', filter_sources,
  dependencies: kernel,
  gnu_symbol_visibility: 'hidden',
)
filters_dependency = declare_dependency(link_with: filters_library, dependencies: kernel)
