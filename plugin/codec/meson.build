engine_sources += files(
  'csv-formatter.c',
  'csv-lines.c',
  'csv-parser.c',
  'csv-sniff.c',
  'decoder.c',
  'encoder.c',
  'header.c',
  'json-fields.c',
  'json-scanner.c',
  'jsonl-formatter.c',
  'jsonl-parser.c',
)
