# Compiled for each ISA, in cpu/meson.build.
kernel_isa_sources = files('cpu/pixels.c')
kernel_library = static_library('kernel', 'cpu/curve-fit.c',
  dependencies: core,
  gnu_symbol_visibility: 'hidden',
)
kernel = declare_dependency(link_with: kernel_library, dependencies: core)
