kernel_sources = files('isa.c') + kernel_isa_sources
foreach directory, filter : filters
  kernel_sources += filter.get('span_kernels', [])
  foreach name : filter.get('custom_kernels', [])
    kernel_sources += files('kernels' / name + '.c')
  endforeach
endforeach

# mr_cpu_list_isas checks for these same features.
isa_flags = {'baseline': []}
dispatch_flags = []
if get_option('native_isa')
  isa_flags = {'baseline': cc.get_supported_arguments('-march=native')}
elif host_machine.cpu_family() == 'x86_64'
  dispatch_flags = ['-DMR_HAS_X86_DISPATCH']
  isa_flags += {
    'avx2': ['-mavx2', '-mfma', '-mtune=haswell'],
    'avx512': ['-mavx512bw', '-mavx512dq', '-mavx512vl', '-mfma', '-mprefer-vector-width=512'],
  }
endif

# These checks of every pointer double the size of the sanitized kernels. AddressSanitizer reports
# the invalid accesses, and an aligned vector access faults if it is misaligned.
sanitizer_flags = []
if get_option('b_sanitize') == 'address,undefined'
  sanitizer_flags = ['-fno-sanitize=alignment,null,object-size,pointer-overflow']
endif

isa_libraries = []
foreach isa, flags : isa_flags
  isa_libraries += static_library(isa, kernel_sources,
    # Tracking variables through these inlined loops would take a third of their compilation.
    c_args: flags + sanitizer_flags + ['-DMR_ISA=' + isa] + (get_option('debug') ? ['-g1'] : []),
    dependencies: base,
    gnu_symbol_visibility: 'hidden',
  )
endforeach

cpu_library = static_library('cpu', 'backend.c', 'cost-model.c', 'cpu.c',
  c_args: dispatch_flags,
  link_with: isa_libraries,
  dependencies: filters_dependency,
  gnu_symbol_visibility: 'hidden',
)
cpu = declare_dependency(compile_args: dispatch_flags, link_with: cpu_library, dependencies: filters_dependency)
