engine_sources += files('drop.c', 'limit.c', 'select.c')
