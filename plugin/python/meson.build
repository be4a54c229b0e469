# The system's Python comes first, since another on the PATH seldom has PyGObject.
python = find_program(get_option('python'), 'python3')

# Meson's python module names a folder that Debian does not search under /usr/local.
python_dirs = run_command(python, files('install-dirs.py'),
  get_option('prefix'), get_option('python-dir'), get_option('libdir'),
  check: true,
).stdout().strip().split('\n')

install_subdir('rowjoin', install_dir: python_dirs[0], exclude_directories: '__pycache__')
configure_file(
  input: 'libdir.txt.in',
  output: 'libdir.txt',
  configuration: {'libdir': python_dirs[1]},
  install_dir: python_dirs[0] / 'rowjoin',
)

subdir('native')
