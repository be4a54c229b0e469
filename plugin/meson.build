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

library_sources = []
subdir('pads')

libgstrow = library('gstrow-' + api_version, library_sources,
  include_directories: [public_inc, private_inc],
  dependencies: [gst_dep, engine_deps],
  link_whole: engine,
  link_args: [
    '-Wl,--version-script=' + meson.current_source_dir() / 'libgstrow.map',
    '-Wl,-Bsymbolic-functions',
  ],
  link_depends: 'libgstrow.map',
  soversion: 0,
  version: meson.project_version(),
  install: true,
)
libgstrow_dep = declare_dependency(
  include_directories: [public_inc, private_inc],
  dependencies: [gst_dep, gio_dep],
  link_with: libgstrow,
)

plugins_dir = get_option('libdir') / 'gstreamer-1.0'

# What makes the build usable where it is: for `meson devenv` and for the tests.
build_env = environment()
build_env.set('GST_REGISTRY', meson.project_build_root() / 'registry.bin')
build_env.prepend('GI_TYPELIB_PATH', meson.current_build_dir())
build_env.prepend('LD_LIBRARY_PATH', meson.current_build_dir())
build_env.prepend('PYTHONPATH', meson.current_source_dir() / 'python')

subdir('elements')

meson.add_devenv(build_env)
