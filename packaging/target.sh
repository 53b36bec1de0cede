# shellcheck shell=bash disable=SC2034,SC2154
# Describes the package TARGET, such as linux-x86_64, and configures builds for it.
# Usage, from the source directory: source packaging/target.sh TARGET

target=$1
system=${target%-*}
cpu=${target#*-}
job_count=${JOB_COUNT:-$(nproc)}
version=$(sed -n "s/^  version: '\(.*\)',/\1/p" meson.build)
package_name=multires-$version-$target

# The build with GIMP 3's plug-in, and the unpacked package.
build=build-package/$target/gimp3
staging=build-package/$target/$package_name

# The two builds of a Linux package share nearly all objects.
export CCACHE_NOHASHDIR=1

# shellcheck source=tools/packages.sh
source tools/packages.sh
# shellcheck source=packaging/debian.sh
source packaging/debian.sh
sysroot=$cache/sysroots/$target
# shellcheck source=packaging/libraries.sh
source packaging/libraries.sh
# shellcheck source=/dev/null
source "packaging/$system.sh"

# configure_build DIRECTORY [MESON_OPTION...] starts afresh if the options have changed.
configure_build() {
  local cross_options
  [[ $(cat "$1/options" 2>/dev/null) != "$*" ]] || return 0
  mapfile -t cross_options < <(get_cross_options)
  rm -rf "$1"
  run_tool meson setup "$1" "${cross_options[@]}" -Ddebug=false -Dgimp=enabled "${@:2}"
  echo "$*" >"$1/options"
}

# compile_targets DIRECTORY NINJA_TARGET...
compile_targets() { run_tool ninja -C "$1" -j "$job_count" "${@:2}"; }

list_catalogs() { sed -E '/^#/d; s#.+#po/&/LC_MESSAGES/multires.mo#' po/LINGUAS; }

# stage_license NAME COPYRIGHT_FILE CHANGELOG records a statically linked library.
stage_license() {
  install -D -m 644 "$2" "$documents/licenses/$1.txt"
  gzip -cdf "$3" | sed -n '1s/).*/)/p' >>"$documents/licenses/debian-source-packages.txt"
}

# stage_documents SOURCE_PACKAGE... adds the manual, and our license and those of these packages.
stage_documents() {
  local package
  mkdir -p "$documents"
  cp -r README.md CHANGELOG.md CONTRIBUTING.md COPYING COPYING.LESSER docs "$documents"
  for package in "$@"; do
    stage_license "$package" "$cache/sources/$package"/debian/{copyright,changelog}
  done
}
