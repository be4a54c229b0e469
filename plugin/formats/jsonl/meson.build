engine_sources += files(
  'json-fields.c',
  'json-scanner.c',
  'jsonl-file.c',
  'jsonl-formatter.c',
  'jsonl-parser.c',
)
