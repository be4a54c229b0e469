tests_inc = include_directories('.')

test_env = build_env
test_env.set('G_SLICE', 'always-malloc')
test_env.set('G_DEBUG', 'fatal-warnings')
test_env.set('GST_PLUGIN_SYSTEM_PATH', gst_dep.get_variable('pluginsdir'))
if get_option('b_sanitize') != 'none'
  # GStreamer's scanner is another program, which cannot load a sanitized plugin.
  test_env.set('GST_REGISTRY_FORK', 'no')
  # Some tests load the sanitized plugin into gst-launch-1.0.
  test_env.set('ASAN_OPTIONS', 'verify_asan_link_order=0')
  test_env.set('UBSAN_OPTIONS', 'halt_on_error=1')
endif
# Tests that read real exports are skipped where this folder is absent.
test_env.set('ROWJOIN_TEST_DATA', get_option('test-data') != '' ? get_option('test-data')
  : meson.project_source_root() / '../shared/data')

support = static_library('support', 'support/joins.c', 'support/numbered.c',
  'support/pipeline.c', 'support/rows.c',
  include_directories: tests_inc,
  dependencies: libgstrow_dep,
)
support_dep = declare_dependency(
  include_directories: tests_inc,
  dependencies: libgstrow_dep,
  link_with: support,
  sources: get_option('b_sanitize') == 'thread' ? files('support/tsan-glib.c') : [],
)

subdir('unit')
subdir('cases')
subdir('elements')
subdir('databases')
if get_option('fuzzing')
  subdir('fuzz')
endif
# A sanitized library cannot be loaded into Python or the stock tools.
if g_ir_scanner.found() and get_option('b_sanitize') == 'none'
  subdir('python')
endif
