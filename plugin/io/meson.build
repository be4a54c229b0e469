engine_sources += files(
  'atomic-file.c',
  'compression.c',
  'converter-stream.c',
  'descriptor.c',
  'encoding.c',
  'file-access.c',
  'file-reader.c',
  'file-stamp.c',
  'file-writer.c',
  'gzip-decompressor.c',
  'peeker.c',
  'zstd-converter.c',
)
