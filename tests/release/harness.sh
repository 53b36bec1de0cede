# shellcheck shell=bash disable=SC2034,SC2154
# Shared by the tests of the packages in dist/. Source it with a target, such as linux-x86_64. It
# provides packaging/target.sh and tests/gimp/harness.sh, and unpacks that package to $package.
set -euo pipefail
cd "$(dirname "${BASH_SOURCE[0]}")/../.."
# shellcheck source=packaging/target.sh
source packaging/target.sh "$1"
# shellcheck source=packaging/toolkit.sh
source packaging/toolkit.sh
use_toolkit
need_packages bubblewrap=bwrap qemu-user=qemu-aarch64 "${build_packages[@]}" "${test_packages[@]}"

# The test's home directory is temporary.
export PACKAGING_CACHE=$cache CCACHE_DIR
CCACHE_DIR=$(ccache --get-config cache_dir)

set -- "$build" 3
# shellcheck source=tests/gimp/harness.sh
source tests/gimp/harness.sh

# in_source_directory COMMAND... runs a function of packaging/, with its output on standard error.
in_source_directory() (cd "$source_directory" && "$@" >&2)

# Installs the packages of the tests in the root of SUITE, which thereby has GIMP.
prepare_gimp_root() { in_source_directory install_in_root "$1" gegl meson pkgconf "${test_packages[@]%%=*}"; }

package=$work_directory/$package_name
tar -xf "$source_directory/dist/$package_name.tar.xz"

# run_program_tests NAME COMMAND...: reports a TAP program as one test, and repeats its counts.
run_program_tests() {
  run_test "$1 passes" run_tap_program "${@:2}"
  echo "# $(grep -c '^ok' tap.log) of $(grep -cE '^(not )?ok' tap.log) cases, $(grep -c '^ok.*# SKIP' tap.log) of them skipped"
}

run_tap_program() {
  local status=0
  "$@" >tap.log 2>&1 </dev/null || status=$?
  grep -A 4 -E '^(not ok|Bail out)' tap.log && return 1
  tail -n 5 tap.log
  ((status == 0)) && grep -q '^ok' tap.log
}
