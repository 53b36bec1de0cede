# shellcheck shell=bash disable=SC2034,SC2154
# The CUDA toolkit of the packages. 12.9 is the last version for Pascal and for drivers before 580.

toolkit=$cache/cuda-12.9

# A GPU runs the code of the nearest architecture that is not above its own and has its major number.
gpu_architectures=sm_60,sm_70,sm_75,sm_80,sm_86,sm_90,sm_100,sm_120

# Every package embeds the same CUDA kernels, which are compiled once.
kernel_build=build-package/kernels
kernel_options=(-Dcuda=enabled -Dgpu_architectures="$gpu_architectures")
release_options=(-Dwerror=true "${kernel_options[@]}" -Dfat_binary="$PWD/$kernel_build/cuda/common.fatbin")

# install_from_conda DIRECTORY PACKAGE...
install_from_conda() {
  [[ ! -d $1 ]] || return 0
  if ! command -v micromamba >/dev/null; then
    echo "Install micromamba, which fetches ${*:2} from conda-forge." >&2
    return 1
  fi
  micromamba create --quiet --yes --prefix "$1" --override-channels --channel conda-forge "${@:2}" >&2
}

use_toolkit() {
  install_from_conda "$toolkit" cuda-version=12.9 cuda-{nvcc-tools,nvcc-dev_linux-64,nvvm-impl,cudart-dev,cuobjdump}
  PATH=$toolkit/bin:$PATH
}
