# What the command shares with the program that writes its man page.
flag_library = static_library('flags', 'flags.c', 'help.c', 'plugins.c', 'verbs.c',
  c_args: '-DSYSTEM_PLUGINS_DIR="@0@"'.format(gst_dep.get_variable('pluginsdir')),
  dependencies: libgstrow_dep,
  pic: true,
)
flag_dep = declare_dependency(
  link_with: flag_library,
  dependencies: [libgstrow_dep, dl_dep],
)

command_sources = files(
  'commit.c',
  'console.c',
  'diff-stats.c',
  'diff-view.c',
  'interrupt.c',
  'launch-line.c',
  'location-check.c',
  'main.c',
  'node.c',
  'pipeline.c',
  'plan.c',
  'request.c',
  'run.c',
  'sample.c',
  'screen.c',
  'server-join.c',
  'show.c',
  'stats.c',
  'table-order.c',
  'table.c',
  'where.c',
  'wording.c',
)

# Relative, so that the command finds its library under any prefix, and after a move.
prefix_from_bindir = '$ORIGIN'
foreach folder : get_option('bindir').split('/')
  prefix_from_bindir = prefix_from_bindir / '..'
endforeach

# Only in a PIE is a function's address in its library, which is how the plugins are found.
command = executable('rowjoin', command_sources,
  dependencies: [flag_dep, json_dep, threads_dep],
  pie: true,
  install: true,
  install_rpath: prefix_from_bindir / get_option('libdir'),
)
build_env.prepend('PATH', meson.current_build_dir())

man_page = []
if meson.can_run_host_binaries()
  make_man_page = executable('make-man-page', 'make-man-page.c',
    dependencies: flag_dep,
    pie: true,
  )
  man_page = custom_target(
    input: 'rowjoin.1.in',
    output: 'rowjoin.1',
    command: [make_man_page, '@INPUT@'],
    depends: plugin,
    capture: true,
    install: true,
    install_dir: get_option('mandir') / 'man1',
  )
endif

install_data('completion.bash',
  rename: 'rowjoin',
  install_dir: get_option('datadir') / 'bash-completion' / 'completions',
)
