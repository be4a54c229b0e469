libsqlite_dep = dependency('sqlite3', version: '>= 3.37', required: get_option('sqlite'),
  include_type: 'system')
