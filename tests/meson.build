tests_inc = include_directories('.')

support = static_library('support', 'support/rows.c',
  include_directories: tests_inc,
  dependencies: engine_dep,
)
support_dep = declare_dependency(include_directories: tests_inc, link_with: support)

subdir('unit')
