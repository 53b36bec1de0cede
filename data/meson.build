install_man('multires.1')
install_data('org.gimp.GIMP.Plugin.Multires.metainfo.xml',
  install_dir: get_option('datadir') / 'metainfo',
)
