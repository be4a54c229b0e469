# Tests on real servers: a program for each NAME.c. Run them under support/with-databases,
# without which they are skipped.
database_tests = [
  'connecting',
  'loading',
  'order',
  'reading',
  'values',
]

servers = static_library('servers', 'servers.c', dependencies: [support_dep, db_dep])

foreach name : database_tests
  program = executable(name, name + '.c', link_with: servers,
    dependencies: [support_dep, db_dep])
  test('sql-' + name, program, suite: 'db', protocol: 'tap', env: test_env,
    depends: [plugin, sql_plugin], priority: 5, timeout: 900)
endforeach

# This one kills the servers, so it starts its own.
test('sql-dying', find_program('on-own-servers'),
  args: executable('dying', 'dying.c', link_with: servers, dependencies: [support_dep, db_dep]),
  suite: 'db', protocol: 'tap', env: test_env, timeout: 900)
