project('consumer', 'c')

fill = custom_target('fill',
  input: 'kernels/fill.cl',
  output: ['fill.clreach.c', 'fill.clreach.h'],
  depfile: 'fill.d',
  command: ['clreach', 'analyze', '@INPUT@', '-DSHIFT=1', '-I', meson.current_source_dir() / 'kernels',
            '--emit', 'c', '-o', '@OUTPUT0@', '--header', '@OUTPUT1@', '--depfile', '@DEPFILE@'])

executable('app', 'app.c', fill, dependencies: dependency('clreach'))
