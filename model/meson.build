# What the plug-in and its dialogs know about filters and files. It needs neither GIMP nor GTK.
model_library = static_library('model',
  'alignment.c',
  'catalog.c',
  'chain.c',
  'last-values.c',
  'layer-job.c',
  'layers.c',
  'layer-distance.c',
  'filter-graph.c',
  'pixels.c',
  'presets.c',
  'signatures.c',
  'value.c',
  'warp.c',
  dependencies: bridge,
)
model = declare_dependency(link_with: model_library, dependencies: bridge)

subdir('batch')
