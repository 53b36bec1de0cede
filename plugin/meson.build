gimp_major = gimp.version().split('.')[0]
gimp_folder = dependency('gimp-@0@.0'.format(gimp_major)).get_variable('gimplibdir',
  pkgconfig_define: ['prefix', get_option('prefix')],
)

plug_in = executable('multires',
  'apply.c',
  'batch.c',
  'drawable.c',
  'filter.c',
  'layer-choice.c',
  'layer-filter.c',
  'layer-reading.c',
  'layer-writing.c',
  'preferences.c',
  'procedure.c',
  'registry.c',
  'gimp' + gimp_major / 'host.c',
  'gimp' + gimp_major / 'main.c',
  dependencies: [domain, ui],
  install: true,
  install_dir: gimp_folder / 'plug-ins' / 'multires',
)
