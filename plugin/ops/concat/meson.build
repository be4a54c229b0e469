engine_sources += files('concat-columns.c', 'concat-names.c', 'concat.c')
