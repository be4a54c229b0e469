engine_sources += files(
  'address.c',
  'curl-library.c',
  'download.c',
  'remote-errors.c',
  'remote-reader.c',
  'request.c',
  's3-listing.c',
)
