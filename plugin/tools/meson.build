# The program that writes the man page uses the table of verbs too.
command_sources = files(
  'apply-stats.c',
  'commit.c',
  'console.c',
  'diff-stats.c',
  'diff-view.c',
  'flag-table.c',
  'flags.c',
  'help.c',
  'interrupt.c',
  'keys-view.c',
  'launch-line.c',
  'location-check.c',
  'node.c',
  'pipeline.c',
  'plan-ends.c',
  'plan-memory.c',
  'plan.c',
  'plugins.c',
  'request.c',
  'run.c',
  'sample.c',
  'screen.c',
  'server-join.c',
  'show.c',
  'stats.c',
  'table-list.c',
  'table-order.c',
  'table.c',
  'totals.c',
  'verbs.c',
  'where.c',
  'wording.c',
)
command_library = static_library('command', command_sources,
  c_pch: gst_pch,
  c_args: '-DSYSTEM_PLUGINS_DIR="@0@"'.format(gst_dep.get_variable('pluginsdir')),
  dependencies: [libgstrow_dep, json_dep],
  pic: true,
)
command_dep = declare_dependency(
  link_with: command_library,
  dependencies: [libgstrow_dep, dl_dep, json_dep, threads_dep],
)

# Relative, so that the command finds its library under any prefix, and after a move.
prefix_from_bindir = '$ORIGIN'
foreach folder : get_option('bindir').split('/')
  prefix_from_bindir = prefix_from_bindir / '..'
endforeach

command_dir = get_option('bindir')
command_rpath = prefix_from_bindir / get_option('libdir')
if get_option('wheel')
  command_dir = library_dir / 'bin'
  command_rpath = '$ORIGIN/..'
endif

command = executable('rowjoin', 'main.c',
  dependencies: command_dep,
  install: true,
  install_dir: command_dir,
  install_rpath: command_rpath,
  install_tag: 'runtime',
)
build_env.prepend('PATH', meson.current_build_dir())

man_page = []
if meson.can_run_host_binaries()
  make_man_page = executable('make-man-page', 'make-man-page.c',
    dependencies: command_dep,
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
