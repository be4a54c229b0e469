gmodule_dep = dependency('gmodule-no-export-2.0', required: get_option('duckdb'),
  include_type: 'system')
if gmodule_dep.found()
  db_args += '-DHAVE_DUCKDB'
  db_sources += files(
    'duckdb-decimals.c',
    'duckdb-library.c',
    'duckdb-lock.c',
    'duckdb-sql.c',
    'duckdb.c',
  )
endif
