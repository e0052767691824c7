# shellcheck shell=sh
# For --restarts and --signal-file: decides what follows a crash, where the service would decide badly.

# Sets tl_status to the exit code of the last run.
tl_restart_after_failures() {
  tl_restarts=0
  while [ "$tl_status" != 0 ] && [ -z "$tl_stopping" ] && [ "$tl_restarts" -lt "${tl_max_restarts:-0}" ]; do
    tl_restarts=$((tl_restarts + 1))
    tl_say "the program exited with code $tl_status; restart $tl_restarts of $tl_max_restarts"
    # As in a new container, no process of the last run may hold on to a port or a GPU.
    if [ "${$}" = 1 ]; then kill -KILL -1 2>/dev/null; fi
    sleep 1
    if [ -n "$tl_stopping" ]; then
      tl_status=143
      return
    fi

    tl_run "$@" &
    tl_child=$!
    tl_wait_for_child
  done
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
