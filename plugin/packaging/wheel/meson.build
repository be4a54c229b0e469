configure_file(
  input: 'rowjoin.in',
  output: 'rowjoin',
  configuration: {'VERSION': meson.project_version()},
  install_dir: get_option('bindir'),
  install_tag: 'runtime',
)
