test('joins', executable('joins', 'joins.c', dependencies: support_dep),
  suite: 'cases', protocol: 'tap', env: test_env, depends: plugin, timeout: 900)
