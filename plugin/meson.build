private_inc = include_directories('.')

# With -Db_pch=true a first build takes half the time. ccache and clang-tidy need it off.
gio_pch = meson.current_source_dir() / 'base/gio-pch.h'
gst_pch = meson.current_source_dir() / 'pads/gst-pch.h'

# The row machinery, which knows nothing of GStreamer. Each folder adds its files.
engine_sources = []
subdir('base')
subdir('simd')
subdir('value')
subdir('row')
subdir('stream')
subdir('io')
subdir('spill')
subdir('expr')
subdir('formats')
sources_below_ops = engine_sources
subdir('ops')

engine_deps = [archive_dep, brotli_dep, curl_headers_dep, dl_dep, expat_dep, gio_dep, gmodule_dep,
  isal_dep, threads_dep, lz4_dep, lzma_dep, zlib_dep, zstd_dep]
engine = static_library('engine', engine_sources,
  c_pch: gio_pch,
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

# The library also has what applications call, and what both plugins need.
library_sources = files(
  'elements/index-build.c',
  'elements/join-properties.c',
  'elements/pushdown.c',
  'elements/rowsink.c',
  'elements/rowsrc.c',
)
subdir('pads')

# The others with comments for the typelib.
documented_sources = files('base/error.c', 'row/batch-cells.c', 'row/batch.c',
  'row/checked-builder.c', 'row/schema.c')

version_script = configure_file(
  input: 'libgstrow.map.in',
  output: 'libgstrow.map',
  configuration: {'VERSION': meson.project_version()},
)

# Where the library goes. The plugins lie below it.
if get_option('wheel')
  wheel_python = import('python').find_installation(pure: false)
  library_dir = wheel_python.get_install_dir() / 'rowjoin'
  library_options = {'install_dir': library_dir}  # and no version: a wheel has no symbolic links
else
  library_dir = get_option('libdir')
  library_options = {'version': meson.project_version()}
endif

libgstrow = shared_library('gstrow-' + api_version, library_sources,
  c_pch: gst_pch,
  include_directories: [public_inc, private_inc],
  dependencies: [gst_dep, engine_deps],
  link_whole: engine,
  link_args: [
    '-Wl,--version-script=' + meson.current_build_dir() / 'libgstrow.map',
    '-Wl,-Bsymbolic-functions',
  ],
  link_depends: version_script,
  soversion: 0,
  kwargs: library_options,
  install: true,
)
libgstrow_dep = declare_dependency(
  include_directories: [public_inc, private_inc],
  dependencies: [gst_dep, gio_dep],
  link_with: libgstrow,
)

import('pkgconfig').generate(
  name: 'gstreamer-row-' + api_version,
  description: 'Rows in GStreamer pipelines: give them, take them and index them',
  libraries: libgstrow,
  requires: ['gstreamer-1.0 >= 1.22', 'gio-2.0 >= 2.74'],
  subdirs: 'gstreamer-1.0',
  variables: ['pluginsdir=${libdir}/gstreamer-1.0', 'typelibdir=${libdir}/girepository-1.0'],
)

gir_init_section = ('--add-init-section=extern void gst_init (int *, char ***);'
  + 'g_setenv ("GST_REGISTRY_DISABLE", "yes", TRUE); gst_init (NULL, NULL);')
g_ir_scanner = find_program('g-ir-scanner', required: get_option('introspection'))
typelib = []
python_module = []
if g_ir_scanner.found()
  typelib = import('gnome').generate_gir(libgstrow,
    sources: [public_headers, library_sources, documented_sources],
    namespace: 'GstRow',
    nsversion: api_version,
    identifier_prefix: 'GstRow',
    symbol_prefix: 'gst_row',
    header: 'gst/row/row.h',
    export_packages: 'gstreamer-row-' + api_version,
    includes: ['Gio-2.0', 'Gst-1.0'],
    extra_args: ['--quiet', gir_init_section],
    fatal_warnings: true,
    install: true,
  )
endif

plugins_dir = library_dir / 'gstreamer-1.0'

# What makes the build usable where it is: for `meson devenv` and for the tests.
build_env = environment()
build_env.set('GST_REGISTRY', meson.project_build_root() / 'registry.bin')
build_env.prepend('GI_TYPELIB_PATH', meson.current_build_dir())
build_env.prepend('LD_LIBRARY_PATH', meson.current_build_dir())
build_env.prepend('PKG_CONFIG_PATH', meson.project_build_root() / 'meson-uninstalled')

subdir('db')
subdir('elements')
subdir('tools')
subdir('python')
if get_option('wheel')
  subdir('packaging/wheel')
endif

meson.add_devenv(build_env)
