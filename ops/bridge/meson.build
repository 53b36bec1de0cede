# The GeglBuffer and babl adapters, which the tests and the benchmark share with the module.
bridge_library = static_library('bridge',
  'accessors.c',
  'alpha.c',
  'conversion.c',
  'formats.c',
  'gimp-selection.c',
  'ink-buffer.c',
  'ink-model.c',
  'inputs.c',
  'mask-bounds.c',
  'separation.c',
  dependencies: [engine, gegl],
  gnu_symbol_visibility: 'hidden',
)
bridge = declare_dependency(link_with: bridge_library, dependencies: [engine, gegl])
