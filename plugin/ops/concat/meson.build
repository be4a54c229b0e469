engine_sources += files('concat-columns.c', 'concat.c', 'concat-names.c')
