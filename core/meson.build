core_library = static_library('core',
  'arena.c',
  'command-list.c',
  'estimates.c',
  'filter.c',
  'plan.c',
  'quantile.c',
  'run-context.c',
  'stage.c',
  'tiling.c',
  dependencies: base,
  gnu_symbol_visibility: 'hidden',
)
core = declare_dependency(link_with: core_library, dependencies: base)
