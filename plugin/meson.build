private_inc = include_directories('.')

# The row machinery, which knows nothing of GStreamer. Each folder adds its files.
engine_sources = []
subdir('core')
subdir('simd')
subdir('codec')
subdir('ops')

engine_deps = [gio_dep, zlib_dep, zstd_dep]
engine = static_library('engine', engine_sources,
  include_directories: [public_inc, private_inc],
  dependencies: engine_deps,
  link_whole: simd_variants,
  pic: true,
)
engine_dep = declare_dependency(
  include_directories: [public_inc, private_inc],
  dependencies: engine_deps,
  link_with: engine,
)
