subdir('bridge')

operation_sources = []
operation_rows = []
operation_names = ['append']
foreach directory, filter : filters
  operation_names += filter.get('operations', [])
endforeach
foreach name : operation_names
  operation_sources += 'multires-@0@.c'.format(name)
  operation_rows += 'X (@0@)'.format(name.underscorify())
endforeach
configure_file(input: 'operations.h.in', output: 'operations.h',
  configuration: {'operations': ' '.join(operation_rows)},
)

ops_module = shared_module('multires',
  'module.c',
  operation_sources,
  'operation.c',
  # gegl-op.h defines each operation's registration function without declaring it.
  c_args: ['-DGEGL_OP_BUNDLE', '-Wno-missing-prototypes'],
  dependencies: [bridge, domain],
  gnu_symbol_visibility: 'hidden',
  name_prefix: '',
  install: true,
  install_dir: get_option('libdir') / 'gegl-0.4',
)
