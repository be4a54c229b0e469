if get_option('tests')
  foreach name : ['join-rows', 'share-index']
    executable(name, 'examples' / name + '.c', dependencies: libgstrow_dep)
  endforeach
  shared_module('gstrownumber', 'examples/rownumber.c', dependencies: libgstrow_dep)
endif

reference = get_option('reference').require(g_ir_scanner.found(),
  error_message: 'The reference is made from the introspection data')
gi_docgen = find_program('gi-docgen', required: reference)
if gi_docgen.found()
  custom_target('reference',
    input: [typelib[0], 'reference.toml'],
    output: 'reference',
    command: [gi_docgen, 'generate', '--quiet', '--fatal-warnings', '--no-namespace-dir',
      '--config', '@INPUT1@', '--output-dir', '@OUTPUT@', '@INPUT0@'],
    install: true,
    install_dir: get_option('datadir') / 'doc' / meson.project_name(),
  )
endif
