# shellcheck shell=bash disable=SC2034
# Shared by the tests in this directory: TAP output, assertions, and a temporary home directory to
# install Multires in. Each test's arguments are the build directory and GIMP's major version.
set -euo pipefail
script_directory=$(realpath "$(dirname "${BASH_SOURCE[0]}")")
source_directory=$(realpath "$script_directory/../..")
build_directory=$(realpath "$1")
gimp_major=$2
test_count=0

work_directory=$(mktemp -d)
background_pids=()
clean_up() {
  local status=$?
  kill "${background_pids[@]}" 2>/dev/null || true
  wait
  if [[ $status == 0 ]]; then
    ((test_count == 0)) || echo "1..$test_count"
  else
    tail -n 12 "$work_directory"/*.log >&2 || true
  fi
  rm -rf "$work_directory"
}
trap clean_up EXIT
cd "$work_directory"

unset GEGL_PATH DISPLAY WAYLAND_DISPLAY LANGUAGE "${!XDG_@}" "${!GIMP@}" "${!MULTIRES_@}"
export HOME=$work_directory/home TMPDIR=$work_directory
export LC_ALL=C.UTF-8 NO_AT_BRIDGE=1 MULTIRES_DEVICE=cpu
# tests/meson.build gives the reason.
export BABL_INHIBIT_CACHE=1
mkdir "$HOME"
user_module_directory=$HOME/.local/share/gegl-0.4/plug-ins

# Installs the build exactly as a user does.
run_installer() { "$source_directory/tools/install" "$build_directory" >install.log; }

# Creating a GIMP profile queries every plug-in. The first test to get here does so, and caches the
# profile, without Multires, in the build directory for the other tests.
restore_gimp_profile() {
  local cache
  cache=$build_directory/tests/gimp/profile-$(pkg-config --modversion "gimp-$gimp_major.0").tar
  {
    flock 9
    if [[ -e $cache ]]; then
      tar -C "$HOME" -xf "$cache"
    else
      gimp-console -i -f -d --batch-interpreter=plug-in-script-fu-eval -b '(gimp-quit 0)' \
        >profile.log 2>&1 9>&-
      tar -C "$HOME" -cf "$cache.partial" .config/GIMP
      mv "$cache.partial" "$cache"
    fi
  } 9>"$cache.lock"
}

exclude_slow_gegl_modules() {
  "$source_directory/tests/link-stock-modules" gegl-modules
  export GEGL_PATH=$work_directory/gegl-modules:$user_module_directory
}

# Installs the build with both shortcuts above. test-install covers the default configuration.
install_multires() {
  exclude_slow_gegl_modules
  restore_gimp_profile
  run_installer
}

# Installs an operation for which the plug-in has no specific code. Call this before GIMP first
# starts with Multires installed, which is when the plug-in registers its procedures.
install_unknown_operation() {
  install -D -t "$user_module_directory" "$build_directory/tests/gimp/unknown-operation.so"
}

# Writes standard input to the dialogs' last-values.ini.
set_last_values() {
  mkdir -p "$HOME/.config/multires"
  { echo '[Last values]' && cat; } >"$HOME/.config/multires/last-values.ini"
}

# run_test DESCRIPTION COMMAND...: prints one TAP result, which is "ok" if COMMAND succeeds.
run_test() {
  local output
  if output=$("${@:2}" 2>&1); then
    echo "ok $((++test_count)) $1"
  else
    echo "not ok $((++test_count)) $1"
    tail -qn 12 - gimp.log <<<"$output" 2>/dev/null | sed 's/^/# /' || true
  fi
}

# skip_test DESCRIPTION REASON
skip_test() { echo "ok $((++test_count)) $1 # SKIP $2"; }

# assert_equal ACTUAL EXPECTED
assert_equal() { [[ $1 == "$2" ]] || { echo "expected '$2', got '$1'" && false; }; }

# assert_fails COMMAND...
assert_fails() { ! "$@"; }

# wait_until COMMAND...: repeats COMMAND until it succeeds. The timeout is 120 seconds, because GIMP
# starts slowly on a loaded machine.
wait_until() {
  local deadline=$((SECONDS + 120))
  until "$@" >wait.log 2>&1; do
    ((SECONDS < deadline)) || { echo "timeout: $*" && cat wait.log && return 1; }
    sleep 0.1
  done
}

# Writes the preludes and standard input to script.scm, and sets `gimp_arguments` to run that file.
prepare_script() {
  cat "$script_directory/prelude.scm" "$script_directory/prelude-gimp$gimp_major.scm" - >script.scm
  gimp_arguments=(-f -d --batch-interpreter=plug-in-script-fu-eval -b '(load "script.scm")')
  if [[ $gimp_major == 2 ]]; then
    gimp_arguments+=(-b '(gimp-quit 1)')
  else
    gimp_arguments+=(--quit)
  fi
}

# Runs the Script-Fu on standard input in gimp-console, with its output in gimp.log.
run_script_fu() {
  prepare_script
  gimp-console -i "${gimp_arguments[@]}" >gimp.log 2>&1
}

# assert_log_contains TEXT
assert_log_contains() { grep -qF -- "$1" gimp.log; }

# assert_logged LABEL TEXT: a line from (log-values LABEL …) or (log-outcome LABEL …) contains TEXT.
assert_logged() { grep -F "<$1>" gimp.log | grep -qF -- "$2"; }

# generate_scene FILE SIZE [ImageMagick options]: a noisy 16-bit image with texture at every scale.
generate_scene() {
  convert -size "$2" -seed 7 plasma:gray60-gray30 -blur 0x1 -attenuate 0.4 +noise Gaussian -strip \
    -depth 16 "${@:3}" "$1"
}

# run_gegl INPUT OUTPUT CHAIN
run_gegl() {
  local chain_arguments
  read -ra chain_arguments <<<"$3"
  gegl "$1" -o "$2" -- "${chain_arguments[@]}" >gegl.log 2>&1 </dev/null
}

# get_max_difference A B: prints the largest difference of any color component, in units of 1/65535.
# Fails if the images' sizes differ.
get_max_difference() {
  assert_equal "$(identify -format %wx%h "$1")" "$(identify -format %wx%h "$2")" >&2 &&
    convert "$1" "$2" -alpha off -compose difference -composite -separate -evaluate-sequence max \
      -format '%[fx:round(maxima*65535)]' info:
}

# assert_images_equal A B [TOLERANCE]: TOLERANCE is in units of 1/65535, and defaults to 0.
assert_images_equal() {
  local difference
  difference=$(get_max_difference "$1" "$2") && echo "$1 and $2 differ by $difference" &&
    ((difference <= ${3:-0}))
}

# assert_images_differ A B: some component differs by more than 500/65535.
assert_images_differ() {
  local difference
  difference=$(get_max_difference "$1" "$2") && ((difference > 500))
}

# assert_images_close A B: the RMS error is below 1%, excluding a border of 16 pixels.
assert_images_close() {
  local error
  error=$(convert "$1" "$2" +repage -alpha off -shave 16x16 -metric RMSE -compare \
    -format '%[distortion]' info:)
  echo "$1 and $2 have an RMS error of $error" &&
    awk -v error="$error" 'BEGIN { exit !(error < 0.01) }'
}

# get_settings_column FILTER COLUMN: prints a column of stored-properties.txt as "NAME=VALUE …".
# Column 3 has the defaults and column 4 sample values. The plug-in sets frame and frames itself.
get_settings_column() {
  awk -v name="$1" -v column="$2" \
    '$1 == name && $2 !~ /^frames?$/ { printf "%s=%s ", $2, $column }' \
    "$source_directory/tests/stored-properties.txt"
}
get_sample_settings() { get_settings_column "$1" 4; }

get_positional_names() { sed -n "s/^$1 //p" "$source_directory/tests/gimp/signatures.txt"; }

# Like get_settings_column, but prints only the procedure's positional arguments, in their order.
get_positional_settings() {
  local name setting
  for name in $(get_positional_names "$1"); do
    for setting in $(get_settings_column "$1" "$2"); do
      [[ $setting != "$name="* ]] || printf '%s ' "$setting"
    done
  done
}
get_default_settings() { get_positional_settings "$1" 3; }
get_positional_samples() { get_positional_settings "$1" 4; }

# These convert "NAME=VALUE …" on standard input to Script-Fu arguments.
format_keyword_arguments() {
  sed -E 's/=true/=TRUE/g; s/=false/=FALSE/g; s/=([a-z][^ ]*)/="\1"/g; s/([^ ]+)=/#:\1 /g'
}
format_positional_arguments() { format_keyword_arguments | sed -E 's/#:[^ ]+ //g'; }

# Prints the names of the single-input filters.
list_filter_names() {
  awk '/^[a-z]/ && $1 !~ /^(align|blend|fuse|stack-denoise)$/ && !seen[$1]++ { print $1 }' \
    "$source_directory/tests/stored-properties.txt"
}

# define_layer_filters RUN_MODE: prints a Script-Fu function (run-NAME image selected-layers
# argument…) for each multi-layer filter, which runs it with its default settings.
define_layer_filters() {
  local name
  for name in align blend fuse stack-denoise; do
    echo "(define (run-$name image layers . rest)"
    echo "  (apply run-on-layers plug-in-multires-$name $1 image layers"
    echo "         $(get_default_settings $name | format_positional_arguments) rest))"
  done
}
