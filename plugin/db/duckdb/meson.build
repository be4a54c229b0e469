if get_option('duckdb').allowed()
  db_args += '-DHAVE_DUCKDB'
  db_sources += files(
    'duckdb-casts.c',
    'duckdb-decimals.c',
    'duckdb-lock.c',
    'duckdb-replace.c',
    'duckdb-sql.c',
    'duckdb-types.c',
    'duckdb-upsert.c',
    'duckdb.c',
  )
endif
