domain_library = static_library('domain', 'domain.c',
  c_args: '-DLOCALEDIR="@0@"'.format(get_option('prefix') / get_option('localedir')),
  dependencies: base,
  gnu_symbol_visibility: 'hidden',
)
domain = declare_dependency(link_with: domain_library)

import('i18n').gettext('multires')
