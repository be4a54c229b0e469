engine_sources += files('sort.c')
