unknown_operation = shared_module('unknown-operation', 'unknown-operation.c',
  c_args: '-Wno-missing-prototypes',
  dependencies: [base, gegl],
  name_prefix: '',
)

foreach name : ['batch', 'canvas', 'dialogs', 'files', 'generated-layers', 'install', 'layer-dialogs', 'layers',
    'manual', 'procedures', 'selections', 'stored-work']
  test('gimp-' + name, find_program('test-' + name),
    args: [meson.project_build_root(), gimp_major],
    depends: [unknown_operation, ops_module, plug_in, tool],
    protocol: 'tap',
    suite: 'gimp',
    timeout: 600,
  )
endforeach
