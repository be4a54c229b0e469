# Tests of real pipelines: a program for each NAME.c.
element_tests = [
  'application',
  'column-types',
  'file-faults',
  'files',
  'join-pads',
  'jsonl',
  'mixed-states',
  'real-joins',
  'rowconcat',
  'rowselect',
  'rowsink-start',
  'scheduling',
  'stopping',
]

foreach name : element_tests
  program = executable(name, name + '.c', dependencies: [support_dep, json_dep])
  test(name, program, suite: 'elements', protocol: 'tap', env: test_env, depends: plugin,
    timeout: 900)
endforeach
