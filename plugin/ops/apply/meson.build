engine_sources += files(
  'apply-columns.c',
  'apply.c',
  'cell-fitter.c',
  'change-reader.c',
  'edit-stream.c',
  'edit.c',
  'json-survey.c',
  'row-editor.c',
  'edited-rows.c',
  'version.c',
)
