# Tests that drive the product from outside: a pytest run for each test_NAME.py.
python_tests = [
  'command',
  'connection',
  'database_cluster',
  'database_datasets',
  'database_results',
  'datasets',
  'docs',
  'install',
  'stream_join',
]

python = find_program('/usr/bin/python3')
foreach name : python_tests
  suite = name.startswith('database_') ? 'databases' : 'python'
  test(name, python,
    args: ['-m', 'pytest', '-p', 'no:terminal',
      files('test_@0@.py'.format(name))],
    # That one builds the project three times over.
    suite: name == 'install' ? 'install' : suite,
    protocol: 'tap',
    env: test_env,
    depends: [command, man_page, plugin, sql_plugin, typelib],
    timeout: 2400,
  )
endforeach

foreach name : ['interface', 'registry']
  test(name, python,
    args: ['-m', 'pytest', '-p', 'no:terminal', files('../release/test_@0@.py'.format(name))],
    suite: 'release',
    protocol: 'tap',
    env: test_env,
    depends: [command, plugin, sql_plugin, typelib],
    timeout: 300,
  )
endforeach
