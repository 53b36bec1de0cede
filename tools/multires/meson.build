tuner_library = static_library('tuner', 'tuner.c', 'workload.c', dependencies: bridge)
tuner = declare_dependency(link_with: tuner_library, dependencies: bridge)

tool = executable('multires', 'batch.c', 'devices.c', 'explain.c', 'main.c', 'tune.c',
  dependencies: [batch, domain, tuner],
  install: true,
)
