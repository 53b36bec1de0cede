# This has the real driver's soname, so in a test that links it, opening the driver finds the mock.
mock_driver_library = shared_library('cuda', 'driver.c', 'launches.c', 'streams.c',
  soversion: '1',
  # cuda.h dictates the signatures.
  c_args: '-Wno-unused-parameter',
  dependencies: [cpu, cuda_header],
)
