tests_inc = include_directories('.')

test_env = build_env
test_env.set('G_SLICE', 'always-malloc')
test_env.set('G_DEBUG', 'fatal-warnings')
test_env.set('GST_PLUGIN_SYSTEM_PATH', gst_dep.get_variable('pluginsdir'))
if get_option('b_sanitize') != 'none'
  # GStreamer's scanner is another program, which cannot load a sanitized plugin.
  test_env.set('GST_REGISTRY_FORK', 'no')
  # Some tests load the sanitized plugin into gst-launch-1.0. Up to GCC 13, the sanitizers guess
  # wrongly now and then where a plugin's thread-local block lies, and crash at the exit.
  test_env.set('ASAN_OPTIONS', 'verify_asan_link_order=0:intercept_tls_get_addr=0')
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
sanitizer_sources = {
  'address,undefined': files('support/lsan-startup.c'),
  'thread': files('support/tsan-glib.c'),
}
support_dep = declare_dependency(
  include_directories: tests_inc,
  dependencies: libgstrow_dep,
  link_with: support,
  sources: sanitizer_sources.get(get_option('b_sanitize'), []),
)

# A program for each PATH.c. Its suite is its first folder, which mirrors one of plugin/.
c_tests = [
  'base/database-uri',
  'base/error',
  'elements/application',
  'elements/column-types',
  'elements/file-faults',
  'elements/files',
  'elements/join-pads',
  'elements/jsonl',
  'elements/own-elements',
  'elements/real-joins',
  'elements/rowconcat',
  'elements/rowselect',
  'elements/rowsink-start',
  'elements/rowsink-waits',
  'elements/stacks',
  'elements/threads',
  'expr/bounds',
  'expr/computed-columns',
  'expr/condition',
  'expr/vectors',
  'formats/arrow/arrow',
  'formats/csv/csv-formatter',
  'formats/csv/csv-parser',
  'formats/jsonl/json-envelope',
  'formats/jsonl/jsonl-formatter',
  'formats/jsonl/jsonl-oracle',
  'formats/jsonl/jsonl-parser',
  'formats/parquet/page-bytes',
  'formats/pgcopy/pgcopy',
  'formats/rows/rows-file',
  'io/address',
  'io/converters',
  'io/prefetcher',
  'io/zip-directory',
  'ops/concat/concat',
  'ops/diff/diff-cases',
  'ops/explode/explode',
  'ops/join/grouper',
  'ops/join/join-cases',
  'ops/join/join-columns',
  'ops/join/join-demand',
  'ops/join/join-oracle',
  'ops/join/join-partners',
  'ops/join/likeness-score',
  'ops/join/likeness-search',
  'ops/join/merge-order',
  'ops/select/select',
  'pads/filters',
  'pads/mixed-states',
  'pads/others-failures',
  'pads/scheduling',
  'pads/seeking',
  'pads/stopping',
  'row/keyer',
  'simd/utf8',
  'spill/sorter',
  'stream/parallel-map',
  'value/decimal',
  'value/fixed-point',
  'value/json-walk',
  'value/value-key',
]

# About how long the slow programs take, since the longest have to start first.
seconds = {
  'command': 9,
  'database_command': 15,
  'database_datasets': 8,
  'database_loads': 12,
  'database_results': 20,
  'database_servers': 20,
  'differential': 12,
  'join-oracle': 3,
  'merge-order': 3,
  'rules': 8,
  'sqlite': 9,
  'stopping': 7,
  'stored_columns': 9,
  'threads': 6,
}

gst_base_dep = dependency('gstreamer-base-1.0', include_type: 'system')
sqlite_dep = dependency('sqlite3')

foreach path : c_tests
  name = path.split('/')[-1]
  program = executable(name, path + '.c',
    dependencies: [support_dep, gst_base_dep, json_dep, sqlite_dep])
  test(name, program, suite: path.split('/')[0], protocol: 'tap', env: test_env,
    depends: plugin, priority: seconds.get(name, 0), timeout: 900)
endforeach

subdir('db')
if get_option('fuzzing')
  subdir('fuzz')
endif

# A pytest run for each PATH.py. These drive the product from outside.
python_tests = [
  'differential/test_differential',
  'docs/test_docs',
  'doors/test_answers',
  'doors/test_apply',
  'doors/test_archives',
  'doors/test_columns',
  'doors/test_defaults',
  'doors/test_fields',
  'doors/test_diff',
  'doors/test_expressions',
  'doors/test_files',
  'doors/test_folders',
  'doors/test_keys',
  'doors/test_live',
  'doors/test_many_inputs',
  'doors/test_stacking',
  'doors/test_memory_limit',
  'doors/test_nested_json',
  'doors/test_resource_limits',
  'doors/test_outputs',
  'doors/test_partners',
  'doors/test_ranges',
  'doors/test_remote',
  'doors/test_review',
  'doors/test_rules',
  'doors/test_similar',
  'doors/test_sqlite',
  'doors/test_totals',
  'doors/test_unique',
  'elements/test_introspection',
  'elements/test_stock_elements',
  'elements/test_timed_rows',
  'formats/xlsx/test_xlsx_writing',
  'formats/xlsx/test_xlsx_reading',
  'formats/xlsx/test_xlsx_sheets',
  'formats/parquet/test_parquet',
  'python/test_connection',
  'python/test_database_cluster',
  'python/test_database_command',
  'python/test_database_connection',
  'python/test_database_datasets',
  'python/test_database_loads',
  'python/test_database_upsert',
  'python/test_database_results',
  'python/test_database_servers',
  'python/test_datasets',
  'python/test_environment',
  'python/test_processes',
  'python/test_stored_columns',
  'python/test_stream_join',
  'release/test_interface',
  'release/test_registry',
  'tools/test_command',
  'tools/test_diff_view',
  'tools/test_show',
]

# These run on conda-forge's Python and GStreamer, as NAME-frames, each with its `pytest -k`.
frames_tests = {
  'expr/test_functions': '',
  'formats/parquet/test_parquet_reading': '',
  'formats/parquet/test_parquet_remote': '',
  'formats/parquet/test_parquet_writing': '',
  'formats/parquet/test_parquet_types': '',
  'python/test_arrow': '',
  'python/test_datasets': 'round_trip',
  'python/test_environment': '',
  'python/test_stream_join': '',
}

# These get a run for each database.
split_by_database = ['database_datasets', 'database_results']
databases = {
  '-clickhouse': 'clickhouse',
  '-duckdb': 'duckdb and not clickhouse',
  '-postgresql': 'not duckdb and not clickhouse',
}

# A sanitized library cannot be loaded into Python or the stock tools.
if g_ir_scanner.found() and python_module.length() > 0 and get_option('b_sanitize') == 'none'
  python = find_program('/usr/bin/python3')
  pytest_args = ['-m', 'pytest', '-p', 'no:terminal']
  product = [command, man_page, plugin, python_module, sql_plugin, typelib]
  foreach path : python_tests
    name = path.split('/test_')[-1]
    foreach ending, selection : name in split_by_database ? databases : {'': ''}
      test(name + ending, python,
        args: [pytest_args, '-k', selection, files(path + '.py')],
        suite: path.split('/')[0],
        protocol: 'tap',
        env: test_env,
        depends: product,
        priority: seconds.get(name, 2),
        timeout: 900,
      )
    endforeach
  endforeach

  frames_python = find_program('support/frames-python')
  foreach path, selection : frames_tests
    test(path.split('/test_')[-1] + '-frames', frames_python,
      args: ['--tap', pytest_args, '-k', selection, meson.current_source_dir() / path + '.py'],
      suite: path.split('/')[0],
      protocol: 'tap',
      env: test_env,
      depends: product,
      priority: 2,
      timeout: 900,
    )
  endforeach
endif
