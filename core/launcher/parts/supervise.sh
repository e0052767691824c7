# shellcheck shell=sh
# A small init process: runs the replica as a child, forwards signals to it, and exits with its exit code.

tl_signal_others() { kill "-$1" -1 2>/dev/null; } # with unrelayed

tl_stop_child() {
  tl_stopping=yes
  kill -s TERM "$tl_child" 2>/dev/null
  if [ -n "$tl_state" ]; then true >"$tl_state/stopping"; fi # with store
}

# Sets tl_status to the child's exit code.
tl_wait_for_child() {
  # A status above 128 means that a signal has either killed the child or only interrupted the wait.
  while true; do
    wait "$tl_child"
    tl_status=$?
    if [ "$tl_status" -le 128 ]; then return; fi
    if ! kill -0 "$tl_child" 2>/dev/null; then break; fi
  done

  # The child may have exited just after an interruption, so ask again. 127 means that its status was already taken.
  wait "$tl_child" 2>/dev/null
  tl_last_status=$?
  if [ "$tl_last_status" != 127 ]; then tl_status=$tl_last_status; fi
}

# tl_attempt PROGRAM [ARGUMENT]...
# Runs the replica once, and sets tl_status.
tl_attempt() {
  { [ -z "$tl_stopping" ] || exit 143; tl_run "$@"; } &
  tl_child=$!
  trap tl_stop_child TERM INT
  trap 'kill -s HUP "$tl_child"' HUP
  trap 'kill -s USR1 "$tl_child"' USR1
  trap 'kill -s USR2 "$tl_child"' USR2
  if [ -n "$tl_stopping" ]; then tl_stop_child; fi

  tl_wait_for_child
  if tl_decide_to_restart; then return; fi # with restart

  # A program that saves a checkpoint and exits 0 when it is evicted has not finished, and must be started again.
  # 143 is the exit code of a process that SIGTERM has killed.
  if [ -n "$tl_stopping" ] && [ "$tl_status" = 0 ]; then tl_status=143; fi

  # A shell dies without forwarding the signal, and the container ends with process 1. So signal every process that
  # is left in the container, and give them time to save. Not every sleep accepts a fraction.
  if [ "${$}" = 1 ] && [ -n "$tl_stopping" ] && tl_signal_others TERM; then
    while tl_signal_others 0; do sleep 0.1 2>/dev/null || sleep 1; done
  fi
  tl_finish_saving # with save
}

# tl_supervise PROGRAM [ARGUMENT]...
# Does not return.
tl_supervise() {
  trap tl_stopping=yes TERM
  tl_status=143
  tl_prepare_helpers # with relay
  tl_start_saving # with save
  tl_start_sending_logs # with keep_log

  set -- tl_attempt "$@"
  set -- tl_relayed "$@" # with relay
  "$@"
  while tl_pause_before_restart; do "$@"; done # with restart

  tl_finish_sending_logs # with keep_log
  if [ -n "$tl_state" ]; then rm -rf "$tl_state"; fi # with relay
  tl_note_deadline # with deadline
  tl_separate_crash_from_eviction # with restart
  tl_report_failure # with report
  exit "$tl_status"
}
