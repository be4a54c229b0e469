# For rattler-build. make-package runs it.
package:
  name: rowjoin
  version: ${{ env.get("ROWJOIN_VERSION") }}

source:
  path: ../../..
  filter: [LICENSE, docs/**, include/**, meson.build, meson_options.txt, plugin/**]

build:
  script:
    # g-ir-scanner looks for Gst-1.0.gir there.
    - export XDG_DATA_DIRS=$PREFIX/share
    - >-
      meson setup build --prefix=$PREFIX --libdir=lib --buildtype=release -Ddebug=false
      -Dtests=false -Dintrospection=enabled -Dclickhouse=enabled -Dduckdb=enabled
      -Dpostgresql=enabled -Dsqlite=enabled -Dpython-package=enabled -Dpython=$PYTHON
      -Dpython-dir=$SP_DIR
    - meson install -C build

requirements:
  build:
    - ${{ compiler("c") }}
    - ${{ stdlib("c") }}
    - gobject-introspection
    - meson >=1.0
    - ninja
    - pkg-config
    - python
  host:
    - brotli
    - expat
    - glib
    - gobject-introspection
    - gstreamer
    - isa-l
    - json-glib
    - libarchive
    - libcurl
    - liblzma-devel
    - libpq
    - libsqlite
    - lz4-c
    - python
    - snappy
    - zlib
    - zstd
    # libarchive's pkg-config file asks for this.
    - libxml2-devel
  ignore_run_exports:
    from_package: [gobject-introspection, libxml2-devel]
  run:
    - libduckdb >=1.4
    - python

about:
  summary: Join large exports without loading them
  description: The rowjoin command, its GStreamer plugins and its Python package.
  license: LGPL-2.1-or-later
  license_file: LICENSE
