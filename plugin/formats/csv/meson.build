engine_sources += files(
  'csv-file.c',
  'csv-formatter.c',
  'csv-lines.c',
  'csv-parser.c',
  'csv-sample.c',
  'csv-sniff.c',
  'csv-spans.c',
  'csv-splice.c',
  'csv-titles.c',
)
