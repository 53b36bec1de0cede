project('multires', 'c',
  version: '0.1.0',
  license: 'LGPL-3.0-or-later',
  meson_version: '>= 0.61',
  # A distribution's GEGL and GIMP load nothing from /usr/local.
  default_options: ['prefix=/usr', 'c_std=c11', 'optimization=3', 'debug=true', 'warning_level=2'],
)

cc = meson.get_compiler('c')
fs = import('fs')

add_project_arguments(
  '-DG_LOG_DOMAIN="multires"',
  '-DGETTEXT_PACKAGE="multires"',
  # ISO mode would otherwise forbid fused multiply-adds.
  '-ffp-contract=fast',
  '-fno-math-errno',
  '-Wformat=2',
  '-Wmissing-prototypes',
  '-Wshadow',
  '-Wstrict-prototypes',
  '-Wundef',
  '-Wvla',
  language: 'c',
)

top = include_directories('.')
glib = dependency('glib-2.0', version: '>= 2.72', include_type: 'system')
gmodule = dependency('gmodule-no-export-2.0', include_type: 'system')
gegl = dependency('gegl-0.4', version: '>= 0.4.42', include_type: 'system')
libm = cc.find_library('m', required: false)
base = declare_dependency(include_directories: top, dependencies: [glib, libm])

if not meson.is_cross_build() and get_option('prefix') != gegl.get_variable('prefix')
  warning('GEGL is in @0@, and will not find what is installed in @1@ by itself; see docs/install.md'
          .format(gegl.get_variable('prefix'), get_option('prefix')))
endif

subdir('data')
subdir('po')
subdir('core')
subdir('kernel')
subdir('filters')
subdir('cpu')
subdir('cuda')
subdir('engine')
subdir('ops')
subdir('model')
subdir('tools/multires')

gimp = dependency('gimpui-3.0', 'gimpui-2.0', version: '>= 2.10', required: get_option('gimp'),
  include_type: 'system')
summary('GIMP plug-in', gimp.found() ? 'yes (GIMP ' + gimp.version() + ')' : 'no')
if gimp.found()
  subdir('ui')
  subdir('plugin')
endif

glib_testing = dependency('glib-testing-0', required: get_option('tests'), include_type: 'system')
if glib_testing.found()
  subdir('tests')
  subdir('tests/tools')
  subdir('bench')
endif
