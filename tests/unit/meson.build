# Tests of what lies below the pads: a program for each NAME.c.
unit_tests = [
  'concat',
  'condition',
  'copy',
  'csv-formatter',
  'csv-parser',
  'database-uri',
  'decimal',
  'filters',
  'grouper',
  'join-columns',
  'join-demand',
  'join-oracle',
  'jsonl-formatter',
  'jsonl-oracle',
  'jsonl-parser',
  'keyer',
  'select-stream',
  'sorter',
  'utf8',
  'value',
]

sqlite_dep = dependency('sqlite3')

foreach name : unit_tests
  program = executable(name, name + '.c', dependencies: [support_dep, json_dep, sqlite_dep])
  test(name, program, suite: 'unit', protocol: 'tap', env: test_env, timeout: 300)
endforeach
