engine_sources += files('dispatch.c', 'scalar.c')

# Each variant is compiled for its own CPU, and dispatch.c picks one at run time.
simd_flags = {}
if host_machine.cpu_family() == 'x86_64'
  avx2_flags = ['-mavx2', '-mbmi', '-mbmi2', '-mpclmul', '-mpopcnt']
  simd_flags = {
    'avx2': avx2_flags,
    'avx512': avx2_flags + ['-mavx512bw', '-mavx512vbmi2', '-mprefer-vector-width=512'],
  }
elif host_machine.cpu_family() == 'aarch64'
  simd_flags = {'neon': []}
endif

simd_variants = []
foreach name, flags : simd_flags
  simd_variants += static_library(name, name + '.c',
    c_args: flags,
    include_directories: [public_inc, private_inc],
    dependencies: gio_dep,
    pic: true,
  )
endforeach
