# shellcheck shell=sh
# For --restarts and --signal-file: decides what follows a crash, where the service would decide badly.

tl_restarts=0

tl_decide_to_restart() {
  [ "$tl_status" != 0 ] && [ -z "$tl_stopping" ] && [ "$tl_restarts" -lt "${tl_max_restarts:-0}" ] || return
  tl_restarts=$((tl_restarts + 1))
  tl_will_restart=yes
  tl_say "the program exited with code $tl_status; restart $tl_restarts of $tl_max_restarts"
  # As in a new container, no process of the last run may hold on to a port or a GPU.
  if [ "${$}" = 1 ]; then tl_signal_others KILL; fi
  return 0
}

# Fails if there is to be no restart.
tl_pause_before_restart() {
  [ -n "$tl_will_restart" ] || return
  tl_will_restart=''
  sleep 1
  # Once more, for a process that was started just as its parent was killed.
  if [ "${$}" = 1 ]; then tl_signal_others KILL; fi
  return 0
}

# For a service that tells an eviction from a crash only by the exit code, and starts a new replica from 128 up.
tl_separate_crash_from_eviction() {
  if [ -z "$tl_signal_file" ]; then return; fi
  if [ -n "$tl_stopping" ]; then
    if [ "$tl_status" -lt 128 ]; then tl_status=143; fi
  elif [ "$tl_status" -ge 128 ]; then
    tl_say "exited with code $tl_status" 2>"$tl_signal_file"
    tl_status=1
  fi
}
