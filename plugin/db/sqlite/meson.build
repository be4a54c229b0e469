libsqlite_dep = dependency('sqlite3', version: '>= 3.37', required: get_option('sqlite'),
  include_type: 'system')
if libsqlite_dep.found()
  db_args += '-DHAVE_SQLITE'
  db_sources += files(
    'sqlite-bind.c',
    'sqlite-claim.c',
    'sqlite-columns.c',
    'sqlite-connection.c',
    'sqlite-load.c',
    'sqlite-query.c',
    'sqlite-read.c',
    'sqlite-writer.c',
    'sqlite.c',
  )
endif
