engine_sources += files('compute.c', 'drop.c', 'filter.c', 'limit.c', 'select.c')
