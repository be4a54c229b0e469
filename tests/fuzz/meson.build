# A libFuzzer program for each NAME.c. The script "run" sets up a build that has them.
foreach name : ['csv', 'expression', 'jsonl', 'parquet', 'xlsx']
  executable(name, name + '.c', 'fuzz.c',
    link_args: '-fsanitize=fuzzer',
    dependencies: support_dep,
  )
endforeach
