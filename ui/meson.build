ui_library = static_library('ui',
  'batch-dialog.c',
  'controls.c',
  'filter-dialog.c',
  'preferences-dialog.c',
  'preview.c',
  'renderer.c',
  'toolkit.c',
  'view.c',
  dependencies: [gimp, model],
)
ui = declare_dependency(link_with: ui_library, dependencies: [gimp, model])
