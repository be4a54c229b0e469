library_sources += files(
  'buffer.c',
  'element-flow.c',
  'element-options.c',
  'element.c',
  'inlet-adapters.c',
  'inlet.c',
  'options.c',
  'outlet.c',
  'job.c',
  'upstream.c',
)
