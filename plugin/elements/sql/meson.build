sql_plugin_sources = files(
  'sql-context.c',
  'sql-options.c',
  'sql-plugin.c',
  'sql-target.c',
  'sqlconcat.c',
  'sqljoin.c',
  'sqlregistry.c',
  'sqlselect.c',
  'sqlsink.c',
  'sqlsrc.c',
)
