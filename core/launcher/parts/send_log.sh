# shellcheck shell=sh
# For --keep-logs: sends the files that keep_log.sh makes to the job dir, in order. Nothing here fails the job.

tl_max_unsent_bytes=${TRAIN_LOG_BUFFER_BYTES:-268435456}

tl_replica_name() {
  . parts/role.sh
  echo "$TRAIN_ROLE-$TRAIN_INDEX"
}

# tl_send_log_file FILE
# A file that still grows is sent as a snapshot.
tl_send_log_file() {
  tl_name=${1#"$tl_unsent"/}
  tl_name=${tl_name%.*}.log
  mkdir -p "${tl_name%/*}"
  case $1 in
    *.log) ln -f "$1" "$tl_name" || cat "$1" >"$tl_name" ;;
    *) cat "$1" >"$tl_name" || return 0 ;;
  esac
  tl_size=$(wc -c <"$tl_name")

  if [ "$tl_last_sent" != "$tl_name $tl_size" ]; then
    echo "$tl_size - - $tl_name" >list
    tl_store "$PWD/list" "$tl_log_folder"
    if [ -s list.done ]; then tl_last_sent="$tl_name $tl_size" tl_sends=$((tl_sends + 1)); fi
  fi
  rm "$tl_name"
  [ "$tl_last_sent" = "$tl_name $tl_size" ]
}

# While the store is away, the oldest files give way to a note, since the end of a log is what tells of a crash.
# The very first stays, as the store may have its start.
tl_drop_excess() {
  set -- "$tl_unsent"/*/*.log
  [ $# -gt 2 ] || return
  shift
  tl_excess=$(($(tl_kib_in "$tl_unsent") * 1024 - tl_max_unsent_bytes))
  while [ "$tl_excess" -gt 0 ] && [ $# -gt 1 ]; do
    tl_size=$(wc -c <"$1")
    # A small one is a note already, or the end of an attempt.
    if [ "$tl_size" -gt 262144 ]; then
      tl_note gap "$tl_size" >"$1"
      tl_excess=$((tl_excess - tl_size))
    fi
    shift
  done
}

tl_send_log_files() {
  for tl_file in "$tl_unsent"/*/*; do
    [ -f "$tl_file" ] || continue
    tl_drop_excess
    tl_send_log_file "$tl_file" || return
    case $tl_file in
      *.log) rm "$tl_file" ;;
      # It may have been completed meanwhile, and no later file may get there before all of it.
      *) return 0 ;;
    esac
  done
}

# Sets tl_failing_since while the store is away.
tl_try_sending_logs() {
  if tl_send_log_files; then
    tl_failing_since=''
    return
  fi
  tl_explain list.errors "$tl_results"
  tl_failing_since=${tl_failing_since:-$(date +%s)}
  return 1
}

tl_send_logs() {
  exec >/dev/null 2>&1
  mkdir "$tl_state/log" && cd "$tl_state/log" || return
  tl_sends=0
  while tl_is_wanted "$tl_state/running"; do
    if ! tl_try_sending_logs && [ -z "$tl_has_warned" ] && tl_has_failed_for 20; then
      tl_warn "the log is not reaching the job dir, and will be sent again: $tl_cause"
      tl_has_warned=yes
    fi
    # Most jobs that fail do so early.
    tl_pause $((tl_sends < 200 ? 2 : 8)) "$tl_state/running"
  done

  until tl_try_sending_logs; do
    if [ -n "$tl_is_refused" ] || tl_has_failed_for $((tl_retry_seconds / 3)); then
      echo "$tl_cause" >cause
      return
    fi
    sleep 1
  done
}

# Sets tl_unsent if the log can be kept.
tl_start_sending_logs() {
  if [ -z "$tl_job" ]; then return; fi
  # A submit that could not give access has said so.
  case $tl_results in file:*) grep -Eqs '^method (post|blob|share)' "${tl_results#file:}" || return ;; esac # with grant
  if ! tl_can_store || ! tl_find_tools du ln; then
    tl_say "warning: the log is not kept in the job dir: $tl_lack"
    return
  fi
  read -r tl_instance <"$tl_instance_file"
  tl_log_folder=.train/logs/$tl_job/${tl_instance:-unknown}/$(tl_replica_name)

  # What a container that was killed could not send is still there.
  mkdir -p "${tl_work:-$tl_state}/unsent-logs" || return
  tl_unsent=${tl_work:-$tl_state}/unsent-logs
  for tl_file in "$tl_unsent"/*/*.open; do
    if [ -f "$tl_file" ]; then mv "$tl_file" "${tl_file%.*}.log"; fi
  done

  tl_start_helper tl_send_logs
  tl_log_sender=$!
}

tl_finish_sending_logs() {
  if [ -z "$tl_log_sender" ]; then return; fi
  rm -f "$tl_state/running"
  if ! tl_await 120 "$tl_log_sender"; then echo "the store is too slow" >"$tl_state/log/cause"; fi
  if [ -s "$tl_state/log/cause" ]; then
    tl_say "warning: the end of the log is not kept in the job dir: $(cat "$tl_state/log/cause")"
  fi
}
