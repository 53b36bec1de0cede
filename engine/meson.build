build_id = vcs_tag(input: 'build-id.h.in', output: 'build-id.h',
  # Outside a checkout this fails, and the version stands in.
  command: ['sh', '-c', 'git describe --always --dirty=+ 2>/dev/null'],
)

engine_library = static_library('engine',
  build_id,
  'analysis.c',
  'device-selection.c',
  'preferences.c',
  'report.c',
  'run.c',
  'statistics-cache.c',
  'tuning.c',
  dependencies: [cpu, cuda],
  gnu_symbol_visibility: 'hidden',
)
engine = declare_dependency(link_with: engine_library, dependencies: [cpu, cuda])
