# shellcheck shell=bash
# Generates frames of one scene for the multi-layer filters. Source harness.sh first.

# dark, mid and light are an exposure bracket. dark-moved is translated by (6, -4) pixels.
# light-moved is rotated by 2° about the center, and translated by (-8, 2.5) pixels.
convert -size 320x256 -seed 7 plasma:gray70-gray30 -blur 0x1.2 -normalize +level 15%,65% -strip \
  -depth 16 scene.png
generate_frame() {
  convert scene.png "${@:2}" -crop 256x192+32+32 +repage -alpha off -strip "$1"
}
generate_frame mid.png
generate_frame dark.png -evaluate multiply 0.6
generate_frame light.png -evaluate multiply 1.5
generate_frame dark-moved.png -evaluate multiply 0.6 -roll +6-4
generate_frame light-moved.png -evaluate multiply 1.5 -filter point -interpolate catrom \
  -distort SRT '160,128 1 2 152,130.5'
for seed in 1 2 3; do
  generate_frame noisy-$seed.png -seed $seed -attenuate 0.4 +noise Gaussian
done
