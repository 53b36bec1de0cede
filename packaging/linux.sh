# shellcheck shell=bash disable=SC2034,SC2154
# The Linux packages. They are linked against Debian 12, which has the oldest C library, GLib and GEGL
# of all supported GIMPs.

triplet=$cpu-linux-gnu
architecture=${cpu/x86_64/amd64}
architecture=${architecture/aarch64/arm64}
cmake_options=(-DCMAKE_SYSTEM_NAME=Linux -DCMAKE_SYSROOT="$sysroot" -DCMAKE_C_COMPILER="$triplet-gcc"
  -DCMAKE_CXX_COMPILER="$triplet-g++")
cxx_runtime_libraries=(-l:libstdc++.a)

# The sonames of these differ between distributions, or not every GIMP has them.
static_packages=(libdeflate-dev libexpat1-dev libjbig-dev libjpeg62-turbo-dev liblerc-dev liblzma-dev
  libpng-dev libstb-dev libtiff-dev libwebp-dev libzstd-dev)

documents=$staging/doc

# shellcheck source=packaging/stage.sh
source packaging/stage.sh

run_tool() { "$@"; }

unpack_sysroot() {
  local packages link gimp3_files
  mapfile -t packages < <(list_dependencies bookworm "$architecture" libgimp2.0-dev libgtk-3-dev \
    libglib-testing-0-dev liblcms2-dev "${static_packages[@]}" | grep -E '^(lib|zlib|linux-libc|x11proto|uuid|wayland|shared-mime)' |
    grep -vE '^lib(gexiv2|exiv2|llvm|perl|python|gl1-mesa-dri|z3|gs|.*-(bin|common|data)$)')
  unpack_packages bookworm "$architecture" "$sysroot" "${packages[@]}"
  find "$sysroot" -type l -lname '/*' -print0 | while IFS= read -r -d '' link; do
    ln -sfnr "$sysroot$(readlink "$link")" "$link"
  done
  # Without its development symlink, a library is linked statically.
  rm "$sysroot/usr/lib/$triplet"/lib{deflate,expat,jbig,jpeg,Lerc,lzma,png,png16,stb,tiff,webp,zstd}.so
  sed -i "s/^Libs.private:.*/& ${cxx_runtime_libraries[*]}/" "$sysroot/usr/lib/$triplet/pkgconfig/libtiff-4.pc"
  # This file names the wrong directory, and Meson would then take the build machine's library.
  sed -i "s|^libdir=.*|libdir=/usr/lib/$triplet|" "$sysroot/usr/lib/$triplet/pkgconfig/libdeflate.pc"
  publish_private_libraries "$sysroot/usr/lib/$triplet"/pkgconfig/lib{tiff-4,png16}.pc

  # GIMP 3.0's interface needs nothing of the newer GEGL that it was built with.
  unpack_packages trixie "$architecture" "$sysroot" libgimp-3.0-0 libgimp-3.0-dev
  gimp3_files=("$sysroot/usr/lib/$triplet"/pkgconfig/gimp*-3.0.pc)
  sed -i -E '/^Requires.private/d; /^Requires/s/ *>= *[0-9.]+//g' "${gimp3_files[@]}"
  mkdir -p "$sysroot/gimp3"
  mv "${gimp3_files[@]}" "$sysroot/gimp3"
  touch "$sysroot/unpacked"
}

prepare_sysroot() {
  need_packages meson=meson ninja-build=ninja pkgconf=pkg-config gettext=msgfmt ccache=ccache dpkg-dev=dpkg-source \
    libglib2.0-dev-bin=glib-mkenums "g++-${triplet//_/-}|g++=$triplet-g++" cmake=cmake
  write_paths_file
  [[ -f $sysroot/unpacked ]] || unpack_sysroot
  build_libraries exiv2 gexiv2
}

# build_package [MESON_OPTION...] fills $staging.
build_package() {
  local catalogs package gimp2_build=${build%3}2
  mapfile -t catalogs < <(list_catalogs)
  configure_build "$build" -Dpkg_config_path="$sysroot/gimp3" "$@"
  compile_targets "$build" ops/multires.so plugin/multires tools/multires/multires "${catalogs[@]}"
  configure_build "$gimp2_build" "$@"
  compile_targets "$gimp2_build" ops/multires.so plugin/multires tools/multires/multires "${catalogs[@]}"
  stage_build "$gimp2_build" "$staging"
  stage_build "$build" "$staging"
  stage_documents exiv2 gexiv2
  for package in "${static_packages[@]}"; do
    stage_license "${package%-dev}" "$sysroot/usr/share/doc/$package"/{copyright,changelog.Debian.gz}
  done
}

# All four binaries hold the same kernels, which a large dictionary stores once.
write_archives() {
  tar -C "${staging%/*}" --sort=name --owner=0 --group=0 --numeric-owner -c "$package_name" |
    xz --lzma2=preset=2,dict=64MiB >"dist/$package_name.tar.xz"
}
