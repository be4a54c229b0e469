# The parsers need few of the operators and no pads, which are a third of the library's build.
operators = files(
  '../../plugin/ops/join/join-columns.c',
  '../../plugin/ops/join/join-keys.c',
  '../../plugin/ops/join/join-kind.c',
  '../../plugin/ops/join/join-options.c',
  '../../plugin/ops/select/compute.c',
  '../../plugin/ops/select/filter.c',
  '../../plugin/ops/select/select.c',
)
parsers_dep = declare_dependency(
  include_directories: [public_inc, private_inc, tests_inc],
  dependencies: engine_deps,
)
parsers = static_library('parsers', 'fuzz.c', '../support/rows.c', operators,
  objects: engine.extract_objects(sources_below_ops),
  dependencies: parsers_dep,
  link_whole: simd_variants,
)

# A libFuzzer program for each NAME.c. The script "run" sets up a build that has them.
foreach name : ['csv', 'expression', 'jsonl', 'parquet', 'xlsx']
  executable(name, name + '.c',
    link_args: '-fsanitize=fuzzer',
    link_with: parsers,
    dependencies: parsers_dep,
  )
endforeach
