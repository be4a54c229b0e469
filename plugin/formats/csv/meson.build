engine_sources += files(
  'csv-formatter.c',
  'csv-lines.c',
  'csv-parser.c',
  'csv-sample.c',
  'csv-sniff.c',
  'csv-splice.c',
  'csv-titles.c',
)
