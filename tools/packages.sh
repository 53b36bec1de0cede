# shellcheck shell=bash disable=SC2034
# The Debian and Ubuntu packages that each job needs, each as PACKAGE=PROOF. The proof is a command
# or a pkg-config module that shows that it is there, however it was installed. Both may list
# alternatives, as A|B.

build_packages=(build-essential=cc meson=meson ninja-build=ninja pkgconf=pkg-config
  libgegl-dev=gegl-0.4 gegl=gegl gettext=msgfmt libjpeg-dev=libjpeg libpng-dev=libpng
  libtiff-dev=libtiff-4 libdeflate-dev=libdeflate liblcms2-dev=lcms2 libgexiv2-dev=gexiv2
  libstb-dev=stb)
gimp_packages=(gimp=gimp-console 'libgimp-3.0-dev|libgimp2.0-dev=gimpui-3.0|gimpui-2.0')
bench_packages=(libglib-testing-0-dev=glib-testing-0)
test_packages=("${bench_packages[@]}" "${gimp_packages[@]}" imagemagick=mogrify exiv2=exiv2
  xvfb=Xvfb xdotool=xdotool locales=locale-gen parallel=env_parallel appstream=appstreamcli
  mandoc=mandoc)
lint_packages=(clang-format=clang-format shellcheck=shellcheck git=git)

is_present() {
  local proof
  for proof in ${1//|/ }; do
    if PATH=$PATH:/usr/sbin command -v "$proof" >/dev/null || pkg-config --exists "$proof" 2>/dev/null; then
      return 0
    fi
  done
  return 1
}

need_packages() {
  local entry missing=() as_root=()
  for entry in "$@"; do
    is_present "${entry#*=}" || missing+=("${entry%%=*}")
  done
  [[ ${#missing[@]} == 0 ]] && return
  if ! command -v apt-get >/dev/null; then
    echo "Install these packages (by their Debian names) and run again: ${missing[*]}" >&2
    return 1
  fi
  echo "Installing ${missing[*]}" >&2
  [[ $EUID == 0 ]] || as_root=(sudo)
  "${as_root[@]}" apt-get update -qq >&2
  "${as_root[@]}" env DEBIAN_FRONTEND=noninteractive \
    apt-get satisfy -qq -y --no-install-recommends "${missing[@]}" >&2
}

# Prints the URI of this system's Debian mirror, or of Debian's default one on other distributions.
get_debian_mirror() {
  local mirror
  # shellcheck disable=SC2016
  mirror=$(apt-get indextargets --format '$(REPO_URI)' 'Label: Debian' | sed -n 1p)
  echo "${mirror:-http://deb.debian.org/debian}"
}
