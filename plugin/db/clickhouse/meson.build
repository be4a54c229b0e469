curl_dep = dependency('libcurl', version: '>= 7.66', required: get_option('clickhouse'),
  include_type: 'system')
if curl_dep.found()
  db_args += '-DHAVE_CLICKHOUSE'
  db_sources += files(
    'clickhouse-column-types.c',
    'clickhouse-http.c',
    'clickhouse-limits.c',
    'clickhouse-load.c',
    'clickhouse-plan.c',
    'clickhouse-replace.c',
    'clickhouse-spool.c',
    'clickhouse-sql.c',
    'clickhouse.c',
  )
endif
