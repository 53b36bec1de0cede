memory_library = static_library('memory', 'support/memory.c', dependencies: base)
support_library = static_library('support',
  'reference/align.c',
  'reference/blend.c',
  'reference/blur.c',
  'reference/denoise.c',
  'reference/fuse.c',
  'reference/gradient-adaptive.c',
  'reference/local-laplacian.c',
  'reference/pyramid.c',
  'reference/rolloff.c',
  'reference/tone.c',
  'reference/wavelet-sharpen.c',
  'reference/stack-denoise.c',
  'support/sequence.c',
  'support/filtering.c',
  'support/noise.c',
  'support/pairs.c',
  'support/image.c',
  'support/scenes.c',
  'support/filter-specs.c',
  'support/suite.c',
  'support/synthetic-frames.c',
  'support/user-directories.c',
  # The references and image generators would take most of a sanitized test's time. A sanitizer
  # still checks the accessors, because they copy with memcpy.
  c_args: '-fno-sanitize=all',
  override_options: ['optimization=2'],
  link_with: memory_library,
  dependencies: bridge,
)
support = declare_dependency(link_with: support_library, dependencies: bridge)

# Little CMS comes with babl.
cmyk_support = declare_dependency(
  sources: 'support/cmyk.c',
  dependencies: dependency('lcms2', include_type: 'system'),
)

stock_modules = meson.current_build_dir() / 'gegl-modules'
run_command('link-stock-modules', stock_modules, check: true)

test_env = environment()
test_env.set('GEGL_PATH', meson.project_build_root() / 'ops', stock_modules)
test_env.set('MULTIRES_TOOL', tool.full_path())
test_env.set('LC_ALL', 'C.UTF-8')
# If its cache has any 8-bit conversion, babl times lookup tables for 0.5 s in every new process.
test_env.set('BABL_INHIBIT_CACHE', '1')

thread_annotations = declare_dependency()
if get_option('b_sanitize') == 'thread'
  thread_annotations = declare_dependency(sources: 'support/tsan-annotations.c')
endif

tests = {
  'filters/align': [],
  'filters/align-result': [],
  'ops/append': [],
  'filters/clipping': [],
  'ops/cmyk': [cmyk_support],
  'filters/curves': [],
  'filters/denoise': [],
  'filters/faults': [],
  'ops/files': [cmyk_support, dependency('gio-2.0', include_type: 'system')],
  'filters/global-shift': [],
  'filters/fuse': [],
  'filters/gradient-adaptive': [],
  'filters/kernels': [],
  'engine/limits': [],
  'filters/local-laplacian': [],
  'ops/nodes': [glib_testing],
  'filters/photon-noise': [],
  'engine/preferences': [],
  'filters/properties': [],
  'engine/schedule': [],
  'filters/stack-denoise': [],
  'engine/threads': [thread_annotations],
  'filters/tone': [],
  'filters/wavelet-sharpen': [],
}
if nvcc.found()
  subdir('mock-driver')
  tests += {'engine/driver': [declare_dependency(link_with: mock_driver_library), cuda_header]}
  tests += {'engine/full-device': [cuda_header]}
else
  test('driver', find_program('sh'), args: ['-c', 'echo "needs the CUDA toolkit"; exit 77'])
endif

# So that a commit passes or fails by itself. Run by hand, a program takes a new seed.
seed = '--seed=R02S0123456789abcdef0123456789abcdef'

foreach path, extra : tests
  name = fs.name(path)
  # The suite 'gegl' holds the tests whose result depends on the version of GEGL or babl.
  suite = path.startswith('ops/') or name == 'faults' ? ['gegl'] : []
  suite += name == 'threads' ? ['threads'] : []
  program = executable('test-' + name, fs.parent(path) / 'test-' + name + '.c', dependencies: [support] + extra)
  test(name, program,
    args: seed,
    depends: name == 'schedule' ? [ops_module, tool] : ops_module,
    env: test_env,
    # This one leaves no room on the GPU for another.
    is_parallel: name != 'full-device',
    protocol: 'tap',
    suite: suite,
    timeout: 1800,
  )
  if name == 'threads' and nvcc.found()
    test('threads-over-mock-driver', find_program('env'),
      args: ['LD_LIBRARY_PATH=' + meson.current_build_dir() / 'mock-driver', program, seed],
      depends: [ops_module, mock_driver_library],
      env: test_env,
      protocol: 'tap',
      suite: 'threads',
      timeout: 1800,
    )
  endif
endforeach

# The libraries behind GEGL's stock modules leak when the multires command loads them.
batch_env = test_env
batch_env.append('ASAN_OPTIONS', 'detect_leaks=0', separator: ':')
foreach name : ['batch', 'batch-profiles']
  test(name, find_program('test-' + name),
    args: meson.project_build_root(),
    depends: [ops_module, tool],
    env: batch_env,
    suite: 'gegl',
    protocol: 'tap',
    timeout: 600,
  )
endforeach
test('plug-in',
  executable('test-plug-in', 'test-plug-in.c',
    c_args: '-DSTORED_PROPERTIES="@0@"'.format(meson.current_source_dir() / 'stored-properties.txt'),
    dependencies: [model, support],
  ),
  depends: ops_module,
  env: test_env,
  suite: 'gegl',
  protocol: 'tap',
  timeout: 600,
)
if get_option('b_sanitize') != 'none'
  test('gimp', find_program('sh'), args: ['-c', 'echo "SKIP GIMP cannot load a sanitized module"; exit 77'])
elif not gimp.found()
  test('gimp', find_program('sh'), args: ['-c', 'echo "SKIP needs GIMP and its headers"; exit 77'])
else
  subdir('gimp')
endif
