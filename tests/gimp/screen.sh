# shellcheck shell=bash disable=SC2154
# A virtual X display, and functions that drive windows on it. Source harness.sh first.

start_screen() {
  Xvfb -displayfd 3 -screen 0 1400x900x24 -nolisten tcp -noreset 3>display.txt >screen.log 2>&1 &
  background_pids+=($!)
  wait_until test -s display.txt
  DISPLAY=:$(cat display.txt)
  export DISPLAY
}

# Requests the keyboard focus for `window_id`, and succeeds if that window has it.
acquire_focus() { [[ $(xdotool windowfocus "$window_id" getwindowfocus -f) == "$window_id" ]]; }

# A mapped window is blank until its application's main loop has drawn it. So is the capture of a
# window that another one covers.
is_window_drawn() {
  local color_count
  color_count=$(timeout 20 import -window "$window_id" -silent miff:- | identify -format %k -) &&
    ((color_count > 8))
}

# is_window_ready TITLE_REGEX: sets `window_id`, and succeeds if it is mapped, focused and drawn.
is_window_ready() {
  window_id=$(xdotool search --onlyvisible --name "$1" | tail -n 1) &&
    xdotool windowraise "$window_id" && acquire_focus && is_window_drawn
}

# focus_window TITLE_REGEX: waits until the window is ready for input, and sets `window_id`.
focus_window() { wait_until is_window_ready "$1"; }

# press_keys KEY...: sends keys to `window_id`. Another window may have taken the focus since
# focus_window returned.
press_keys() {
  wait_until acquire_focus
  xdotool key --delay 60 "$@"
}

is_window_closed() { ! xdotool search --onlyvisible --name . | grep -qx "$window_id"; }

# close_dialog KEY...: sends keys, the last of which closes `window_id`, and waits for that.
close_dialog() {
  press_keys "$@"
  wait_until is_window_closed
}

# Prints the state and the CPU ticks of every thread of GIMP and of the X server.
get_thread_states() {
  local pid
  for pid in "${background_pids[@]}"; do
    cat "/proc/$pid"/task/*/stat | sed 's/.*) //' | cut -d ' ' -f 1,12,13
  done
}

# Succeeds if GIMP has handled all pending input: none of those threads is runnable, or uses CPU
# time, in an interval of 0.2 seconds. Unlike a fixed delay, this also holds on a loaded machine.
is_gimp_idle() {
  local states
  states=$(get_thread_states) && [[ $states != *[RD]* ]] && sleep 0.2 &&
    [[ $(get_thread_states) == "$states" ]]
}

# capture_preview FILE: the image is centered on a uniform background at the left of the dialog.
capture_preview() {
  import -window "$window_id" -silent miff:- |
    convert - +repage -crop 500x400+50+80 +repage -trim +repage "$1"
}

# Starts GIMP with its user interface in the background, on the script from prepare_script.
start_gimp() {
  [[ $gimp_major == 2 ]] ||
    echo "(config-version \"$(pkg-config --modversion gimp-3.0)\")" \
      "(show-welcome-dialog no) (check-updates no)" >>"$(echo "$HOME"/.config/GIMP/3.*)/gimprc"
  gimp --new-instance --no-splash "${gimp_arguments[@]/#-d/--console-messages}" >gimp.log 2>&1 &
  background_pids+=($!)
}
