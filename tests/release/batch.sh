# shellcheck shell=bash disable=SC2154
# Tests the `multires batch` of a package against the operations of the x86-64 package.

chain='multires:wavelet-denoise multires:local-laplacian detail=1'
input_directory='Fotos für 測試'
output_directory='результат ✓'

# Writes $input_directory, and expected.png for its lossless files.
generate_batch_inputs() {
  mkdir "$input_directory" reference
  tar -C reference --strip-components=2 -xf "$source_directory/dist/multires-$version-linux-x86_64.tar.xz" \
    --wildcards '*/lib/multires.so'
  generate_scene in.png 160x120
  cp in.png "$input_directory/é.png"
  convert in.png -compress zip "$input_directory/ü.tif"
  convert in.png "$input_directory/写真.jpg"
  exiv2 -M 'set Exif.Image.Artist Ada' -M 'set Xmp.dc.source Zoë' "$input_directory/写真.jpg"
  GEGL_PATH=$PWD/reference:$(pkg-config --variable=pluginsdir gegl-0.4) run_gegl in.png expected.png "$chain"
}

# test_batch_command COMMAND... The tolerance is that between two ISAs, 1/1024.
test_batch_command() {
  local name
  [[ -d $input_directory ]] || generate_batch_inputs
  run_test "multires batch runs on non-ASCII paths" "$@" batch "$input_directory" "$output_directory" --filters "$chain"
  for name in é.png ü.tif; do
    run_test "$name matches the x86-64 operations" assert_images_equal "$output_directory/$name" expected.png 64
  done
  # The tags of a JPEG file are copied as they are, but Exiv2 must write them to a TIFF file.
  run_test "a JPEG file is converted" "$@" batch "$input_directory/写真.jpg" "$output_directory" --format=tif --filters "$chain"
  run_test "it keeps its tags" \
    assert_equal "$(exiv2 -q -Pv -K Exif.Image.Artist -K Xmp.dc.source "$output_directory/写真.tif" | xargs)" "Ada Zoë"
  run_test "it is close to the JPEG output" assert_images_close "$output_directory"/写真.{jpg,tif}
  rm -rf "$output_directory"
}
