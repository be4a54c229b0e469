project('rowjoin', 'c',
  version: '0.2.0',
  license: 'LGPL-2.1-or-later',
  meson_version: '>= 1.0',
  default_options: ['c_std=gnu11', 'warning_level=2', 'buildtype=release', 'debug=true',
    'b_pch=false'],
)

api_version = '1.0'
cc = meson.get_compiler('c')

add_project_arguments(
  '-D_GNU_SOURCE',
  '-DG_LOG_DOMAIN="GstRow"',
  '-DGLIB_VERSION_MIN_REQUIRED=GLIB_VERSION_2_74',
  '-DGLIB_VERSION_MAX_ALLOWED=GLIB_VERSION_2_74',
  '-DPACKAGE="rowjoin"',
  '-DVERSION="@0@"'.format(meson.project_version()),
  cc.get_supported_arguments(
    '-Wno-unused-parameter',
    '-Wno-missing-field-initializers',
    '-Wmissing-prototypes',
    '-Wshadow',
    '-Wvla',
    '-fno-semantic-interposition',
  ),
  language: 'c',
)

if get_option('bundle-prefix') != ''
  add_project_arguments('-DBUNDLE_PREFIX="@0@"'.format(get_option('bundle-prefix')), language: 'c')
endif

gio_dep = dependency('gio-2.0', version: '>= 2.74', include_type: 'system')
gst_dep = dependency('gstreamer-1.0', version: '>= 1.22', include_type: 'system')
json_dep = dependency('json-glib-1.0', version: '>= 1.6', include_type: 'system')
gmodule_dep = dependency('gmodule-no-export-2.0', include_type: 'system')
# libarchive, libcurl and Snappy are opened at run time.
archive_dep = dependency('libarchive', version: '>= 3.6').partial_dependency(compile_args: true,
  includes: true)
curl_headers_dep = dependency('libcurl', version: '>= 7.87', include_type: 'system'
  ).partial_dependency(compile_args: true, includes: true)
cc.has_header('snappy-c.h', required: true)
brotli_dep = dependency('libbrotlidec')
dl_dep = dependency('dl')
expat_dep = dependency('expat', version: '>= 2.4')
isal_dep = dependency('libisal', version: '>= 2.30')
lz4_dep = dependency('liblz4')
lzma_dep = dependency('liblzma')
threads_dep = dependency('threads')
zlib_dep = dependency('zlib')
zstd_dep = dependency('libzstd')

subdir('include')
subdir('plugin')
subdir('docs')
if get_option('tests')
  subdir('tests')
endif
