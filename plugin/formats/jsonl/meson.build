engine_sources += files(
  'json-envelope.c',
  'json-fields.c',
  'json-lists.c',
  'json-path.c',
  'json-scanner.c',
  'json-wrapper.c',
  'jsonl-file.c',
  'jsonl-formatter.c',
  'jsonl-parser.c',
)
