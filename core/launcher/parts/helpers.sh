# shellcheck shell=sh
# Helpers are the launcher's processes that run beside the program, and that end after it.
# tl_state is the folder for their files. It is empty if they cannot run here, and tl_lack then says why.

tl_prepare_helpers() {
  tl_find_tools cat dd head mkdir mkfifo mktemp mv rm sleep tail tee wc || return
  tl_lack="there is no writable temporary folder, or no /proc"
  for tl_parent in "$tl_work" "$TMPDIR" /tmp /dev/shm; do
    [ -d "$tl_parent" ] || continue
    tl_state=$(mktemp -d "$tl_parent/.train-XXXXXX" 2>/dev/null) || continue
    if tl_is_helper "${$}" 9<"$tl_state" && mkfifo "$tl_state/running" 2>/dev/null; then return; fi
    rm -rf "$tl_state"
  done
  tl_state=''
  return 1
}

# tl_start_helper FUNCTION [ARGUMENT]...
# A helper, and all that it starts, ignores the signals that are meant for the program, and has descriptor 9 open on
# tl_state. `train exec` tells it from the program by TRAIN_HELPER.
tl_start_helper() {
  {
    (
      trap '' HUP INT QUIT TERM USR1 USR2
      export LC_ALL=C TRAIN_HELPER=1
      "$@"
    ) &
  } 9<"$tl_state"
}

# shellcheck disable=SC3013 # dash, bash and busybox all have -ef
tl_is_helper() { [ "/proc/$1/fd/9" -ef "$tl_state" ]; }

# tl_is_wanted FILE
# A helper is told to finish by the removal of a file, which works on a full disk too.
tl_is_wanted() { [ -e "$1" ] && kill -0 "${$}"; }

# tl_nap FRACTION
# Not every sleep accepts one.
tl_nap() { sleep "$1" 2>/dev/null || sleep 1; }

# tl_await SECONDS PID...
# Fails if the processes have not all ended by then.
tl_await() {
  tl_naps=$(($1 * 20))
  shift
  for tl_pid in "$@"; do
    while kill -0 "$tl_pid" 2>/dev/null; do
      [ "$tl_naps" -gt 0 ] || return
      tl_naps=$((tl_naps - 1))
      if ! sleep 0.05 2>/dev/null; then sleep 1 && tl_naps=$((tl_naps - 19)); fi
    done
  done
}

# tl_signal_others SIGNAL
# As `kill -1` in process 1, but it spares the helpers. Fails if there is no process to signal.
tl_signal_others() {
  if [ -z "$tl_state" ]; then
    kill "-$1" -1 2>/dev/null
    return
  fi
  tl_none=1
  for tl_process in /proc/[0-9]*; do
    tl_pid=${tl_process#/proc/}
    if [ "$tl_pid" != 1 ] && ! tl_is_helper "$tl_pid" && kill "-$1" "$tl_pid" 2>/dev/null; then tl_none=0; fi
  done
  return "$tl_none"
}
