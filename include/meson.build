public_inc = include_directories('.')

public_headers = files(
  'gst/row/batch-builder.h',
  'gst/row/batch.h',
  'gst/row/buffer.h',
  'gst/row/error.h',
  'gst/row/index.h',
  'gst/row/row.h',
  'gst/row/schema.h',
  'gst/row/sink.h',
  'gst/row/src.h',
)
install_headers(public_headers, subdir: 'gstreamer-1.0/gst/row')
