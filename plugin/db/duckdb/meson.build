if get_option('duckdb').allowed()
  db_args += '-DHAVE_DUCKDB'
  db_sources += files(
    'duckdb-decimals.c',
    'duckdb-lock.c',
    'duckdb-sql.c',
    'duckdb.c',
  )
endif
