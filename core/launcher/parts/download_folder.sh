# shellcheck shell=sh
# Copies the files of a read grant to the working directory. Its own files are in the folder tl_lists.

# tl_downloads TASK FILE
tl_downloads() {
  TRAIN_GRANT=$tl_grant TRAIN_INDEX_FILE=$tl_lists/grant awk -v task="$1" "$tl_request_functions
""$(cat parts/downloads.awk)" "$2"
}

# tl_is_downloaded SIZE MD5
# Checks the file tl_path.
tl_is_downloaded() {
  if [ "$2" != - ] && command -v md5sum >/dev/null; then
    [ "$(md5sum <"$tl_path")" = "$2  -" ]
  else
    [ "$(wc -c <"$tl_path")" = "$1" ]
  fi
}

# tl_download_list LIST
# The files tell better than the replies what has arrived.
tl_download_list() {
  tl_downloads requests "$1" | tl_send_requests "$1" >/dev/null
  while IFS= read -r tl_line; do
    tl_size=${tl_line%% *}
    tl_checksum=${tl_line#* }
    tl_unescape "${tl_line#* * * }"
    [ -f "$tl_path" ] || continue
    if tl_is_downloaded "$tl_size" "${tl_checksum%% *}"; then
      printf '%s\n' "$tl_line"
    else
      printf '%s is incomplete, damaged, or has changed since the submit\n' "${tl_line#* * * }" >&2
      # A shorter one is resumed.
      if [ "$(wc -c <"$tl_path")" -ge "$tl_size" ]; then rm -f "$tl_path"; fi
    fi
  done <"$1"
} >"$1.done" 2>"$1.errors"

# A long list is not in the grant itself, but in the store.
tl_list_downloads() {
  tl_grant=$1
  if grep -qs '^list ' "$1"; then
    echo '- - - the list of files' >"$tl_lists/index"
    grep '^list ' "$1" | tl_downloads index - | tl_send_requests "$tl_lists/index" >/dev/null
    tl_grant=$tl_lists/grant
  fi
  tl_downloads list "$tl_grant" >"$tl_lists/files"
} 2>"$tl_lists/files.errors"

tl_download_missing() {
  tl_in_parallel 8 tl_download_list "$tl_lists/files"
  sort "$tl_lists/files" "$tl_lists/files.done" | uniq -u >"$tl_lists/missing"
  mv "$tl_lists/missing" "$tl_lists/files"
  [ ! -s "$tl_lists/files" ]
}

# tl_download_folder GRANT
tl_download_folder() {
  if [ -z "$tl_is_listed" ]; then tl_list_downloads "$1" || return; fi
  tl_is_listed=yes
  tl_download_missing
}
