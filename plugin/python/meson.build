python = find_program(get_option('wheel') ? wheel_python.full_path() : get_option('python'),
  'python3', required: get_option('python-package'))
if not python.found()
  subdir_done()
endif
python_include = run_command(python, '-c',
  'import sysconfig; print(sysconfig.get_path("include"))',
  check: true,
).stdout().strip()
python_dep = declare_dependency(compile_args: ['-isystem', python_include])
if not cc.has_header('Python.h', dependencies: python_dep, required: get_option('python-package'))
  subdir_done()
endif

if get_option('wheel')
  python_dirs = [wheel_python.get_install_dir(), '.']
else
  # Meson's python module names a folder that Debian does not search under /usr/local.
  python_dirs = run_command(python, files('install-dirs.py'),
    get_option('prefix'), get_option('python-dir'), get_option('libdir'),
    check: true,
  ).stdout().strip().split('\n')
endif

install_subdir('rowjoin',
  install_dir: python_dirs[0],
  install_tag: 'runtime',
  exclude_directories: '__pycache__',
)
build_env.prepend('PYTHONPATH', meson.current_source_dir())

subdir('native')
