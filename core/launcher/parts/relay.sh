# shellcheck shell=sh
# Passes the replica's output on, and puts a soft break (see log_format.hpp) after a line that stays unfinished.
#
# Each stream goes straight through tee, which leaves a copy. A watcher reads the copies a few times a second. It may
# write a soft break at any moment, since a reader takes that out again, and so the output never waits for it.
#
# A STREAM is "out" or "err". Its files are in tl_relay:
#   STREAM.pipe    what the replica writes to
#   STREAM.copy    tee's copy, until the watcher has opened it
#   STREAM.text    what the watcher has read of a line that has not ended
#   STREAM.waited  not empty if that line was there at the last look too

# tl_pass_on STREAM
# Whatever else fails, the output must still be read, or the program would die of SIGPIPE.
tl_pass_on() {
  exec <"$tl_relay/$1.pipe" 3>&1 2>/dev/null
  cd "$tl_relay" && (tl_pass_on_and_copy "$1") && return
  true >lost
  exec cat
}

# dd ends after so many reads, each of which it writes at once. The next tee can then begin a new file.
tl_pass_on_and_copy() {
  set -- "$1.copy"
  if [ -n "$tl_log" ]; then set -- "$1" both; fi # with keep_log
  while true; do
    tl_counts=$({ dd bs=65536 count=512 2>&4 | tee -a "$@" >&3 || true >lost; } 4>&1)
    case ${tl_counts% records in*} in
      "$tl_counts") return 1 ;;
      0+0 | *[!0-9]0+0) return 0 ;;
    esac
  done
}

# tl_read_copy STREAM DESCRIPTOR
# A copy is removed as soon as it is open. So when there is one again, the last is complete, and its space is freed.
tl_read_copy() {
  if [ -e "$1.copy" ]; then
    cat <&"$2" || true >lost
    eval "exec $2<$1.copy"
    rm "$1.copy"
  fi
  cat <&"$2" || true >lost
} >>"$1.text"

# tl_watch_stream STREAM DESCRIPTOR
# Writes the soft breaks to standard output.
tl_watch_stream() {
  tl_read_copy "$@"
  [ -s "$1.text" ] || return

  tl_lines=$(wc -l <"$1.text")
  if [ "$tl_lines" -gt 0 ]; then
    tl_keep_lines "$1" "$tl_lines" # with keep_log
    tail -n "+$((tl_lines + 1))" "$1.text" >rest
    mv rest "$1.text"
    true >"$1.waited"
  fi

  if [ -s "$1.waited" ]; then
    printf '\037\036\n'
    tl_keep_unfinished_line "$1" # with keep_log
    true >"$1.text"
    true >"$1.waited"
  elif [ -s "$1.text" ]; then
    echo >"$1.waited"
  fi
}

tl_watch_streams() {
  tl_take_order # with keep_log
  tl_watch_stream out 5 >&3
  tl_watch_stream err 6 >&4
  tl_add_to_log # with keep_log
}

tl_watch() {
  exec 3>&1 4>&2 5</dev/null 6</dev/null >/dev/null 2>&1
  cd "$tl_relay" || return
  while tl_is_wanted out.pipe; do
    tl_nap 0.4 3>&- 4>&-
    tl_watch_streams
  done
  tl_end_log # with keep_log
}

# Whether any process can still write to the relay.
tl_is_relay_in_use() {
  for tl_descriptor in /proc/[0-9]*/fd/[12]; do
    # shellcheck disable=SC3013
    if [ "$tl_descriptor" -ef "$tl_relay/out.pipe" ] || [ "$tl_descriptor" -ef "$tl_errors" ]; then return; fi
  done
  return 1
}

# tl_drain_relay PID...
# A process that the program left behind may keep a pipe open for ever. In a container it is about to be killed anyway.
# Elsewhere the relay goes on for it, after the launcher has exited.
tl_drain_relay() {
  tl_await 1 "$@" && return
  if [ "${$}" = 1 ]; then tl_signal_others KILL; fi
  tl_await 1 "$@" || tl_is_relay_in_use || tl_await 60 "$@"
}

# tl_relayed COMMAND...
# Runs the command in this shell, and returns when its output has been passed on.
tl_relayed() {
  tl_relay=$tl_state/relay
  tl_errors=$tl_relay/err.pipe
  # A terminal shows unfinished lines by itself, and the program should see that it has one.
  if [ -z "$tl_state" ] || [ -t 1 ] || ! { mkdir "$tl_relay" && mkfifo "$tl_relay/out.pipe" "$tl_errors"; }; then
    "$@"
    return
  fi
  tl_begin_log # with keep_log

  tl_start_helper tl_pass_on out
  tl_relays=$!
  # Streams that go to one place keep their order.
  # shellcheck disable=SC3013
  if [ /proc/self/fd/1 -ef /proc/self/fd/2 ]; then
    tl_errors=$tl_relay/out.pipe
  else
    tl_start_helper tl_pass_on err >&2
    tl_relays="$tl_relays $!"
  fi
  tl_start_helper tl_watch
  tl_watcher=$!

  "$@" >"$tl_relay/out.pipe" 2>"$tl_errors"

  # shellcheck disable=SC2086 # one argument for each process
  tl_drain_relay $tl_relays
  echo "$tl_status" >"$tl_relay/status" # with keep_log
  rm -f "$tl_relay/out.pipe"
  tl_await 60 "$tl_watcher"
  rm -rf "$tl_relay"
}
