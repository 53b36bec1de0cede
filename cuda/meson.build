nvcc = find_program('nvcc', '/usr/local/cuda/bin/nvcc', native: true, required: get_option('cuda'))

if nvcc.found()
  toolkit = fs.parent(fs.parent(run_command('realpath', nvcc.full_path(), check: true).stdout().strip()))
  bin2c = find_program(toolkit / 'bin' / 'bin2c', 'bin2c', native: true)
  # Distributions put cuda.h with the system's headers, NVIDIA beside nvcc, and conda under targets/.
  cuda_header = declare_dependency(compile_args: toolkit == '/usr' ? [] : [
    '-isystem' + toolkit / 'include',
    '-isystem' + toolkit / 'targets' / build_machine.cpu_family() + '-linux' / 'include',
  ])

  # A list gets machine code for each entry, and the PTX of the last one for future GPUs.
  architectures = get_option('gpu_architectures').split(',')
  architecture_flags = ['-arch=' + architectures[-1]]
  if architectures.length() > 1
    architecture_flags = []
    foreach code : architectures + architectures[-1].replace('sm_', 'compute_')
      architecture_flags += '--generate-code=arch=@0@,code=@1@'.format(code.replace('sm_', 'compute_'), code)
    endforeach
  endif

  cuda_sources = files(
    'bandwidth.c', 'device.c', 'driver.c', 'execute.c', 'gpu.c', 'graph-cache.c', 'graph.c', 'session.c',
    'staging-ring.c', 'submit.c', 'timing.c',
  )
  fat_binaries = []
  # One module for each filter, so that an edit recompiles only that one.
  foreach directory, filter : filters
    kernel_files = filter.get('span_kernels', [])
    foreach name : filter.get('custom_kernels', [])
      kernel_files += files('kernels' / name + '.cuh')
    endforeach
    pre_includes = []
    foreach file : kernel_files
      pre_includes += ['--pre-include', file]
    endforeach

    if get_option('fat_binary') != ''
      fat_binary = files(fs.parent(get_option('fat_binary')) / directory + '.fatbin')
    else
      fat_binary = custom_target(directory + '-fat-binary',
        input: 'kernels/module.cu',
        output: directory + '.fatbin',
        depfile: directory + '.d',
        command: [
          nvcc, '--fatbin', architecture_flags, '--threads=0',
          '--ftz=true', '-Xfatbin=-compress-all', '-Wno-deprecated-gpu-targets',
          get_option('werror') ? ['--Werror=all-warnings'] : [], pre_includes,
          get_option('optimize_cuda') ? [] : ['--Ofast-compile=max'],
          '-I', meson.project_source_root(), '-MD', '-MF', '@DEPFILE@', '-o', '@OUTPUT@', '@INPUT@',
        ],
      )
      fat_binaries += fat_binary
    endif
    cuda_sources += custom_target(directory + '-embedded-fat-binary',
      input: fat_binary,
      output: directory + '-fat-binary.c',
      capture: true,
      command: [
        bin2c, '--const', '--type', 'longlong',
        '--name', 'mr_fat_binary_' + directory.underscorify(), '@INPUT@',
      ],
    )
  endforeach
  if fat_binaries.length() > 0
    alias_target('fat-binaries', fat_binaries)
  endif
  cuda_status = 'yes (' + get_option('gpu_architectures') + ')'
else
  cuda_header = declare_dependency()
  cuda_sources = files('stub.c')
  cuda_status = 'no (the CPU does all the work)'
endif
summary('CUDA kernels', cuda_status)

cuda_library = static_library('gpu',
  'backend.c',
  'scheduler/model.c', 'scheduler/schedule.c', 'scheduler/strips.c', 'scheduler/tiling.c', cuda_sources,
  dependencies: [filters_dependency, cuda_header, gmodule],
  gnu_symbol_visibility: 'hidden',
)
cuda = declare_dependency(link_with: cuda_library, dependencies: [filters_dependency, gmodule])
