# shellcheck shell=sh
# For --results: copies files to the job dir. The words of a line in a LIST are the file's size, inode and time.

tl_stamp_format='%s %i %y'

# Sets tl_lack if it fails.
tl_can_store() {
  [ -n "$tl_state" ] && tl_find_tools awk cp date grep sed sort stat tr uniq || return
  case $tl_results in file:*) tl_find_http_client ;; esac # with grant
}

# tl_pause SECONDS FILE
# Ends early when the helper is to finish. A replica that was told to stop may be killed soon, so it hardly pauses.
tl_pause() {
  tl_naps=$(($1 * 2))
  while [ "$tl_naps" -gt 0 ] && tl_is_wanted "$2"; do
    tl_nap 0.5
    tl_naps=$((tl_naps - 1))
    if [ -e "$tl_state/stopping" ]; then break; fi
  done
}

# tl_store_in_folder PATH DESTINATION
# The destination gets all of the file or none, unless it is in a mounted bucket that cannot rename.
tl_store_in_folder() {
  # shellcheck disable=SC3013
  if [ "$1" -ef "$2" ]; then return; fi
  [ -d "${2%/*}" ] || mkdir -p "${2%/*}" || return
  tl_partial=${2%/*}/.train-partial-${tl_state##*-}-${tl_share##*.}
  tl_before=$(stat -L -c "$tl_stamp_format" "$1")
  if cp "$1" "$tl_partial" && tl_is_intact "$1" "$tl_before"; then
    mv -f "$tl_partial" "$2" && return
    [ -d "$2" ] || { cp -f "$tl_partial" "$2" && rm -f "$tl_partial" && return; }
  fi
  rm -f "$tl_partial"
  return 1
}

# tl_is_intact PATH STAMP
# Whether the file is as it was, or has only grown, as a log does.
tl_is_intact() {
  tl_after=$(stat -L -c "$tl_stamp_format" "$1") || return
  if [ "$tl_after" = "$2" ] || [ "${tl_after%% *}" -gt "${2%% *}" ]; then return; fi
  echo "${1#./} changed while it was being copied" >&2
  return 1
}

# tl_store LIST FOLDER
# FOLDER is relative to the job dir, and the names in LIST to the working directory.
tl_store() {
  case $tl_results in file:*) tl_upload "$1" "${2:+$2/}"; return ;; esac # with grant
  while IFS= read -r tl_line; do
    tl_unescape "${tl_line#* * * }"
    tl_store_in_folder "$tl_path" "$tl_results/$2/$tl_path" && printf '%s\n' "$tl_line"
  done <"$1"
} >"$1.done" 2>"$1.errors"
