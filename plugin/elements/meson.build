plugin_sources = files(
  'autoplug.c',
  'codec-options.c',
  'concat-element.c',
  'csvdec.c',
  'csvenc.c',
  'file-options.c',
  'file-source.c',
  'in-place.c',
  'hashjoin.c',
  'join-element.c',
  'jsonldec.c',
  'jsonlenc.c',
  'mergejoin.c',
  'needs.c',
  'plugin.c',
  'rowconcat.c',
  'rowdiff.c',
  'rowfileconcat.c',
  'rowfilesink.c',
  'rowfilesrc.c',
  'rowselect.c',
  'rowsort.c',
  'rowtimedec.c',
  'rowtimeenc.c',
  'shared-types.c',
)

plugin = shared_module('gstrowjoin', plugin_sources,
  dependencies: libgstrow_dep,
  gnu_symbol_visibility: 'hidden',
  install: true,
  install_dir: plugins_dir,
  install_rpath: '$ORIGIN/..',
  install_tag: 'runtime',
)

# Built here, since both plugins have to lie in one folder.
subdir('sql')
sql_plugin = shared_module('gstrowjoinsql', sql_plugin_sources,
  dependencies: db_dep,
  gnu_symbol_visibility: 'hidden',
  install: true,
  install_dir: plugins_dir,
  install_rpath: '$ORIGIN/..',
  install_tag: 'runtime',
)
build_env.prepend('GST_PLUGIN_PATH', meson.current_build_dir())
