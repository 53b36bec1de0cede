# shellcheck shell=bash
# Generates ICC profiles for the batch tests.
print_uint32() { printf %b "$(printf %08x "$@" | sed 's/../\\x&/g')"; }

# create_profile MODEL GAMMA RED_LUMA: prints an ICC profile. MODEL is 'RGB ' or GRAY, GAMMA is in
# units of 1/256 and RED_LUMA in units of 1/65536.
create_profile() {
  print_uint32 340 0 0x02100000 && printf 'mntr%sXYZ ' "$1" && print_uint32 0 0 0 && printf acsp
  print_uint32 0 0 0 0 0 0 0 63190 65536 54061 0 0 0 0 0 0 0 0 0 0 0 0 8
  for tag in wtpt:244 rXYZ:264 gXYZ:284 bXYZ:304; do printf %s "${tag%:*}" && print_uint32 "${tag#*:}" 20; done
  for tag in rTRC gTRC bTRC kTRC; do printf %s $tag && print_uint32 324 14; done
  print_uint32 0 0 0 0
  printf 'XYZ ' && print_uint32 0 63190 65536 54061
  printf 'XYZ ' && print_uint32 0 28578 "$3" 912
  printf 'XYZ ' && print_uint32 0 25241 $((61564 - $3)) 6362
  printf 'XYZ ' && print_uint32 0 9371 3972 46787
  printf curv && print_uint32 0 1 $(($2 << 16))
}
