# shellcheck shell=bash disable=SC2154
# Recipes that build libraries from the source packages of Debian 13 into $sysroot. The system's file,
# linux.sh, sets the variables, and defines run_tool.

# Meson's arguments for compiling for the target.
get_cross_options() { printf '%s\n' --cross-file="$sysroot/paths.ini" --cross-file="$PWD/packaging/$system.ini"; }

# A newer file would make Meson reconfigure.
write_paths_file() {
  [[ ! -f $sysroot/paths.ini ]] || return 0
  mkdir -p "$sysroot"
  printf "[constants]\nsysroot = '%s'\ncpu = '%s'\ntriplet = '%s'\n" "$sysroot" "$cpu" "$triplet" >"$sysroot/paths.ini"
}

# build_libraries PACKAGE... runs the recipe of each package that has not been built yet.
build_libraries() {
  local package source_directory library_build
  for package in "$@"; do
    source_directory=$cache/sources/$package
    library_build=$sysroot/build/$package
    [[ -f $library_build.done ]] && continue
    echo "Building $package for $target" >&2
    unpack_source trixie "$package"
    mkdir -p "$library_build"
    "build_${package//[-.]/_}" >"$library_build.log"
    touch "$library_build.done"
  done
}

install_with_cmake() {
  run_tool cmake -G Ninja -S "$source_directory" -B "$library_build" "${cmake_options[@]}" \
    -DCMAKE_{C,CXX}_COMPILER_LAUNCHER=ccache -DCMAKE_SYSTEM_PROCESSOR="$cpu" -DCMAKE_FIND_ROOT_PATH="$sysroot/usr" \
    -DCMAKE_FIND_ROOT_PATH_MODE_{INCLUDE,LIBRARY,PACKAGE}=ONLY -DCMAKE_INSTALL_PREFIX="$sysroot/usr" \
    -DCMAKE_INSTALL_LIBDIR=lib -DCMAKE_BUILD_TYPE=Release -DBUILD_SHARED_LIBS=OFF -Wno-dev --no-warn-unused-cli "$@"
  run_tool ninja -C "$library_build" -j "$job_count" install
}

configure_with_meson() {
  local cross_options
  mapfile -t cross_options < <(get_cross_options)
  rm -rf "$library_build"
  run_tool meson setup "$library_build" "$source_directory" "${cross_options[@]}" --wrap-mode=nodownload \
    --prefix="$sysroot/usr" --libdir=lib --buildtype=plain --auto-features=disabled "$@"
}

install_with_meson() {
  configure_with_meson "$@"
  run_tool ninja -C "$library_build" -j "$job_count" install
}

# Turns the libraries that a static library needs into public ones.
publish_private_libraries() { sed -i -E 's/^(Libs|Requires)\.private:/\1:/' "$@"; }

# Precompiling the standard headers shortens this build.
build_exiv2() {
  local library headers=(algorithm array filesystem fstream functional iomanip iostream map memory regex set sstream vector)
  for library in exiv2lib exiv2lib_int; do
    echo "cmake_language(DEFER CALL target_precompile_headers $library PRIVATE $(printf '<%s> ' "${headers[@]}"))"
  done >"$library_build/headers.cmake"
  install_with_cmake -DEXIV2_{ENABLE_{NLS,BROTLI,VIDEO,INIH},BUILD_EXIV2_COMMAND}=OFF \
    -DCMAKE_CXX_FLAGS_RELEASE='-O1 -DNDEBUG -w' -DCMAKE_PROJECT_exiv2_INCLUDE="$library_build/headers.cmake"
}

# The plug-in also loads GIMP's own gexiv2, and GObject type names are global, so this one is renamed.
build_gexiv2() {
  local renames
  renames=$(printf -- '-DGExiv2Metadata%s=MrExiv2Metadata%s ' '' '' Class Class Private Private _private_offset _private_offset)
  install_with_meson --default-library=static --unity=on -Dunity_size=16 -Dcpp_args="$renames" \
    -D{introspection,vapi,tools,python3}=false
  sed -i "/^Libs:/s/\$/ -lexiv2 -lexpat -lz ${cxx_runtime_libraries[*]}/" "$sysroot/usr/lib/pkgconfig/gexiv2.pc"
}
