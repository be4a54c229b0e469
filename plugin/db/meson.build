# Only the SQL plugin links this, so that a join of files loads no database library.
db_sources = files(
  'db.c',
  'key-sql.c',
  'load-columns.c',
  'load-notation.c',
  'load.c',
  'local-sort.c',
  'pool.c',
  'quoting.c',
  'read.c',
  'registry.c',
  'transaction.c',
  'upsert.c',
)
db_args = []

subdir('plan')
subdir('clickhouse')
subdir('duckdb')
subdir('postgresql')
subdir('sqlite')

db = static_library('db', db_sources,
  c_pch: gio_pch,
  c_args: db_args,
  include_directories: [public_inc, private_inc],
  dependencies: [gio_dep, curl_dep, gmodule_dep, libpq_dep, libsqlite_dep],
  gnu_symbol_visibility: 'hidden',
  pic: true,
)
db_dep = declare_dependency(
  compile_args: db_args,
  link_with: db,
  dependencies: libgstrow_dep,
)
