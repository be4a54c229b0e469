# Only the SQL plugin links this, so that a join of files loads no database library.
db_sources = files(
  'db.c',
  'key.c',
  'load.c',
  'plan-concat.c',
  'plan-condition.c',
  'plan-join.c',
  'plan-keys.c',
  'plan-standard.c',
  'plan.c',
  'read.c',
  'registry.c',
  'sql.c',
  'transaction.c',
)
db_args = []

curl_dep = dependency('libcurl', version: '>= 7.66', required: get_option('clickhouse'),
  include_type: 'system')
if curl_dep.found()
  db_args += '-DHAVE_CLICKHOUSE'
  db_sources += files(
    'clickhouse-fit.c',
    'clickhouse-http.c',
    'clickhouse-load.c',
    'clickhouse-plan.c',
    'clickhouse-sql.c',
    'clickhouse.c',
  )
endif

gmodule_dep = dependency('gmodule-no-export-2.0', required: get_option('duckdb'),
  include_type: 'system')
if gmodule_dep.found()
  db_args += '-DHAVE_DUCKDB'
  db_sources += files('duckdb-decimals.c', 'duckdb-library.c', 'duckdb-sql.c', 'duckdb.c')
endif

libpq_dep = dependency('libpq', required: get_option('postgresql'), include_type: 'system')
if libpq_dep.found()
  db_args += '-DHAVE_POSTGRESQL'
  db_sources += files(
    'postgresql-hex.c',
    'postgresql-login.c',
    'postgresql-sql.c',
    'postgresql.c',
  )
endif

db = static_library('db', db_sources,
  c_args: db_args,
  include_directories: [public_inc, private_inc],
  dependencies: [gio_dep, curl_dep, gmodule_dep, libpq_dep],
  gnu_symbol_visibility: 'hidden',
  pic: true,
)
db_dep = declare_dependency(
  compile_args: db_args,
  link_with: db,
  dependencies: libgstrow_dep,
)
