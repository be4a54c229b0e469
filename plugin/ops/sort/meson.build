engine_sources += files('sort.c', 'text-order.c')
