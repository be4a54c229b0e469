libpq_dep = dependency('libpq', required: get_option('postgresql'), include_type: 'system')
if libpq_dep.found()
  db_args += '-DHAVE_POSTGRESQL'
  db_sources += files(
    'postgresql-casts.c',
    'postgresql-count.c',
    'postgresql-hex.c',
    'postgresql-login.c',
    'postgresql-replace.c',
    'postgresql-respelling.c',
    'postgresql-sql.c',
    'postgresql-upsert.c',
    'postgresql.c',
  )
endif
