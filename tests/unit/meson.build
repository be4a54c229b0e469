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
  'join-columns',
  'jsonl-formatter',
  'jsonl-oracle',
  'jsonl-parser',
  'select-stream',
  'utf8',
  'value',
]

foreach name : unit_tests
  program = executable(name, name + '.c', dependencies: [support_dep, json_dep])
  test(name, program, suite: 'unit', protocol: 'tap', env: test_env, timeout: 300)
endforeach
