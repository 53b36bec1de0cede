# shellcheck shell=bash
# The layout of a Linux package, which packaging/install reads. Run from the source directory.

# stage_build BUILD_DIR DIRECTORY adds the files of one build, which has the plug-in for one GIMP.
stage_build() {
  local build=$1 directory=$2 catalog gimp_major=2
  if grep -qF libgimp-3.0.so "$build/plugin/multires"; then gimp_major=3; fi
  install -D "$build/plugin/multires" "$directory/lib/gimp-$gimp_major/multires"
  install -D "$build/ops/multires.so" "$directory/lib/multires.so"
  install -D "$build/tools/multires/multires" "$directory/bin/multires"
  install -m 644 data/multires.1 "$directory"
  install packaging/install "$directory/install"
  install packaging/install "$directory/uninstall"
  for catalog in "$build"/po/*/LC_MESSAGES/multires.mo; do
    install -D -m 644 "$catalog" "$directory/locale/${catalog#"$build"/po/}"
  done
}
