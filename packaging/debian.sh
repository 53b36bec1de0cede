# shellcheck shell=bash
# Fetches binary and source packages of any Debian release and architecture into $cache. This
# system's apt does the downloading and verifies the signatures; its own state is not touched.

cache=$(realpath -m "${PACKAGING_CACHE:-${XDG_CACHE_HOME:-$HOME/.cache}/multires-packaging}")

# run_apt SUITE ARCHITECTURE ARG... runs apt-get as if no package were installed.
run_apt() {
  local state=$cache/apt/$1-$2
  local options=(-qq -y --no-install-recommends -o "APT::Architecture=$2" -o "APT::Architectures::=$2"
    -o "Dir::Etc::SourceList=$state/sources.list" -o Dir::Etc::SourceParts=/dev/null
    -o "Dir::State=$state" -o "Dir::State::status=$state/status" -o "Dir::Cache=$state"
    -o Dir::Cache::pkgcache=pkgcache.bin -o "Dir::Log=$state")
  if [[ ! -f $state/updated ]]; then
    mkdir -p "$state"/{lists,archives}/partial
    touch "$state/status"
    printf "%s $(get_debian_mirror) $1 main\n" deb deb-src >"$state/sources.list"
    apt-get "${options[@]}" --error-on=any update >&2
    touch "$state/updated"
  fi
  apt-get "${options[@]}" "${@:3}"
}

# unpack_packages SUITE ARCHITECTURE DIRECTORY PACKAGE... extracts packages without their dependencies.
unpack_packages() {
  local downloads archive
  downloads=$(mktemp -d)
  chmod 777 "$downloads"
  (cd "$downloads" && run_apt "$1" "$2" download "${@:4}")
  mkdir -p "$3"
  for archive in "$downloads"/*.deb; do dpkg-deb --extract "$archive" "$3"; done
  rm -r "$downloads"
}

# list_dependencies SUITE ARCHITECTURE PACKAGE... prints the packages and all that they depend on.
list_dependencies() { run_apt "$1" "$2" --simulate install "${@:3}" | awk '$1 == "Inst" { print $2 }'; }

# unpack_source SUITE PACKAGE extracts a source package, with Debian's patches, to $cache/sources/PACKAGE.
unpack_source() {
  local downloads
  [[ -d $cache/sources/$2 ]] && return
  mkdir -p "$cache/sources"
  downloads=$(mktemp -d "$cache/sources/download.XXXXXX")
  chmod 777 "$downloads"
  (cd "$downloads" && run_apt "$1" amd64 source --download-only "$2" && dpkg-source --extract ./*.dsc tree) >&2
  mv "$downloads/tree" "$cache/sources/$2"
  rm -r "$downloads"
}

# run_in_root SUITE COMMAND...
run_in_root() { SHARED_DIRECTORY=$cache tools/in-debian "$1" "$cache/roots/$1" "${@:2}"; }

# install_in_root SUITE PACKAGE... creates the root if necessary, and installs the packages there.
install_in_root() {
  local root=$cache/roots/$1
  mkdir -p "$cache/roots"
  run_in_root "$1" true
  DEBIAN_FRONTEND=noninteractive run_apt "$1" amd64 -o "Dir::State::status=$root/var/lib/dpkg/status" \
    -o "Dir::Cache::Archives=$root/var/cache/apt/archives" -o "DPkg::Chroot-Directory=$root" \
    -o DPkg::Options::=--force-unsafe-io -o DPkg::Use-Pty=false satisfy "${@:2}" >&2
}
