engine_sources += files('select.c')
