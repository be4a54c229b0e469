engine_sources += files('order-survey.c', 'sort.c')
