engine_sources += files('cues.c', 'template.c')
