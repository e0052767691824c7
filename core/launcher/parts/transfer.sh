# shellcheck shell=sh
# What copying in and copying out have in common.
#
# Both work through a LIST: a file with a line for each file to copy, which has three words and then the file's name.
# In the name, a backslash, a newline and a carriage return are written \\, \n and \r.
# A function that works through LIST writes the lines that it has copied to LIST.done, and causes to LIST.errors.

# How long a store may be away before a copy is given up.
tl_retry_seconds=${TRAIN_RETRY_SECONDS:-90}
case $tl_retry_seconds in *[!0-9]* | 0?*) tl_retry_seconds=90 ;; esac

# A helper's message goes where the launcher's go at that moment, which is through the relay.
tl_warn() {
  if [ -n "$TRAIN_HELPER" ]; then tl_say "warning: $*" 2>>"/proc/${$}/fd/2"; else tl_say "warning: $*"; fi
}

# tl_unescape NAME
# Sets tl_path.
tl_unescape() {
  tl_path=./$1
  case $1 in
    *\\*) tl_path=$(printf './%b.' "$1") && tl_path=${tl_path%.} ;;
  esac
}

tl_kib_in() { du -sk "$1" | awk '{ print $1; exit }'; }

# tl_in_parallel PROCESSES FUNCTION LIST [ARGUMENT]
tl_in_parallel() {
  rm -f "$3".*
  true >"$3.done"
  true >"$3.errors"
  [ -s "$3" ] || return 0
  TRAIN_LIST=$3 awk -v n="$1" '{ print >(ENVIRON["TRAIN_LIST"] "." NR % n) }' "$3"
  for tl_share in "$3".[0-9]; do "$2" "$tl_share" "$4" & done
  wait
  cat "$3".[0-9].done >"$3.done"
  cat "$3".[0-9].errors >"$3.errors"
}

# tl_explain ERRORS LOCATION
# Sets tl_cause, and tl_is_refused if it is no use to try again.
tl_explain() {
  tl_is_refused=''
  read -r tl_cause <"$1"
  tl_cause=${tl_cause:-the copy was interrupted}
  case $2 in file:*) tl_explain_refusal "${2#file:}" ;; esac # with grant
}

tl_has_failed_for() { [ $(($(date +%s) - tl_failing_since)) -ge "$1" ]; }

# tl_retry COMMAND...
# When it fails, the command calls tl_explain, and sets tl_progress to a number that grows as it gets further.
tl_retry() {
  tl_best_progress=''
  until "$@"; do
    if [ -z "$tl_best_progress" ] || [ "$tl_progress" -gt "$tl_best_progress" ]; then
      tl_best_progress=$tl_progress
      tl_failing_since=$(date +%s)
      tl_delay=0
    fi
    if [ -n "$tl_is_refused" ] || tl_has_failed_for "$tl_retry_seconds"; then return 1; fi
    if [ "$tl_delay" = 2 ]; then tl_warn "trying again for up to $tl_retry_seconds seconds: $tl_cause"; fi
    if [ "$tl_delay" -lt 5 ]; then tl_delay=$((tl_delay + 1)); fi
    sleep "$tl_delay"
  done
}
