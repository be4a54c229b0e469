library_sources += files(
  'buffer.c',
  'element-flow.c',
  'element-options.c',
  'element.c',
  'inlet-adapters.c',
  'inlet.c',
  'job.c',
  'message.c',
  'options.c',
  'outlet.c',
  'upstream.c',
)
