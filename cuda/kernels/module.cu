/* The main file of every CUDA module. cuda/meson.build pre-includes one filter's kernels. */
