# shellcheck shell=sh
# For --keep-logs: makes the files of a kept log (see log_format.hpp) from what the relay's watcher reads.
#
# They wait in the folder tl_unsent for send_log.sh, as ATTEMPT/NUMBER.log. One that still grows is NUMBER.open.
# The watcher has these files besides those of relay.sh:
#   STREAM.lines  masked lines that are ready for the log
#   both          a copy of the two streams together, which tells the order of their lines
#   lost          there if some output could not be copied

tl_note() { printf '\036train: %s\n' "$*"; }

# Sets tl_log to the folder of a new attempt.
tl_begin_log() {
  if [ -z "$tl_unsent" ]; then return; fi
  tl_log=$(mktemp -d "$tl_unsent/$(date +%s)-XXXXXX") || return
  tl_log_number=1
  tl_log_file=$tl_log/000001
  tl_note format 1 >"$tl_log_file.open"
}

# tl_keep_lines STREAM COUNT
# Keeps the first lines of STREAM.text.
tl_keep_lines() {
  if [ -z "$tl_log" ]; then return; fi
  # Output that comes faster than it can be masked would pile up without end.
  tl_size=$(wc -c <"$1.text")
  if [ "$tl_size" -gt "$tl_max_unsent_bytes" ]; then
    tl_note gap "$tl_size" >>"$1.lines"
    return
  fi
  head -n "$2" "$1.text" >piece || true >lost
  tl_mask_piece "$1" # with mask
  cat piece >>"$1.lines" || true >lost
}

# tl_keep_unfinished_line STREAM
tl_keep_unfinished_line() {
  if [ -z "$tl_log" ]; then return; fi
  cat "$1.text" >piece || true >lost
  tl_mask_piece "$1" # with mask
  if [ -z "$tl_is_last_piece" ]; then tl_hold_back_start_of_secret "$1"; fi # with mask
  if [ -s piece ]; then { cat piece && printf '\037\036\n'; } >>"$1.lines" || true >lost; fi
}

tl_take_order() {
  true >order
  if [ -s both ]; then
    cat both >order
    true >both
  fi
}

# Prints the lines of both streams. Not every awk can read a NUL, and none is fast enough for a flood.
tl_merge_streams() {
  if [ -s out.lines ] && [ -s err.lines ] && [ "$(cat out.lines err.lines order | wc -c)" -lt 1000000 ] &&
    [ "$(cat out.lines err.lines | tr -cd '\000' | wc -c)" = 0 ]; then
    tl_mask order # with mask
    awk "$(cat parts/merge_streams.awk)" order >merged && cat merged && return
  fi
  for tl_stream in out err; do
    if [ -s "$tl_stream.lines" ]; then cat "$tl_stream.lines" || return; fi
  done
}

tl_add_to_log() {
  if [ -z "$tl_log" ]; then return; fi
  if [ -e lost ] && tl_note gap 0 >>"$tl_log_file.open"; then rm lost; fi
  [ -s out.lines ] || [ -s err.lines ] || return

  { tl_note time "$(date +%s)" && tl_merge_streams; } >>"$tl_log_file.open" || true >lost
  true >out.lines
  true >err.lines

  # The last file is sent again whenever it grows, so it should be small. But a long log must not have too many.
  tl_full_kib=$((256 + 5 * tl_log_number))
  if [ "$tl_full_kib" -gt 8192 ]; then tl_full_kib=8192; fi
  if [ "$(wc -c <"$tl_log_file.open")" -ge $((tl_full_kib * 1024)) ]; then
    mv "$tl_log_file.open" "$tl_log_file.log"
    tl_log_number=$((tl_log_number + 1))
    tl_log_file=$tl_log/$(printf %06d "$tl_log_number")
  fi
}

tl_end_log() {
  if [ -z "$tl_log" ]; then return; fi
  # The service needs no soft break at the end of a stream.
  tl_watch_streams 3>/dev/null 4>/dev/null
  tl_is_last_piece=yes # with mask
  tl_keep_unfinished_line out
  tl_keep_unfinished_line err
  tl_add_to_log
  read -r tl_status <status && tl_note end "$tl_status" >>"$tl_log_file.open"
  mv "$tl_log_file.open" "$tl_log_file.log"
}
