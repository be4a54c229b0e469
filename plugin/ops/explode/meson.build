engine_sources += files('element-column.c', 'explode.c', 'exploder.c')
