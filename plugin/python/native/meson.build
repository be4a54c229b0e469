python_include = run_command(python, '-c',
  'import sysconfig; print(sysconfig.get_path("include"))',
  check: true,
).stdout().strip()
python_dep = declare_dependency(compile_args: ['-isystem', python_include])
cc.has_header('Python.h', dependencies: python_dep, required: true)

python_module = shared_module('_native',
  'arrow-capsule.c',
  'arrow-export.c',
  'arrow-field.c',
  'arrow-import.c',
  'arrow-stream.c',
  'batch.c',
  'module.c',
  'objects.c',
  'stream-join.c',
  'texts.c',
  'values.c',
  name_prefix: '',
  name_suffix: 'abi3.so',
  dependencies: [libgstrow_dep, python_dep],
  gnu_symbol_visibility: 'hidden',
  install: true,
  install_dir: python_dirs[0] / 'rowjoin',
  install_rpath: '$ORIGIN' / python_dirs[1],
)
