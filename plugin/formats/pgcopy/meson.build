engine_sources += files('pgcopy-cell.c', 'pgcopy-formatter.c', 'pgcopy-parser.c')
