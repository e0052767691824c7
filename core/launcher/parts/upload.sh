# shellcheck shell=sh
# Copies files to a job dir for which the replica has a grant.

# tl_upload_list LIST FOLDER [AWK OPTION]...
tl_upload_list() {
  tl_list=$1
  export TRAIN_FOLDER="$2" TRAIN_GRANT="$tl_grant" TRAIN_PIECE="$1.piece"
  shift 2
  awk "$@" "$tl_request_functions
""$(cat parts/uploads.awk)" "$tl_list" | tl_send_requests "$tl_list"
}

# tl_upload_in_pieces LIST FOLDER
# LIST has one line, for the file tl_path. curl cannot send a part of a file, so each piece is copied first.
tl_upload_in_pieces() {
  tl_piece_mib=$((tl_max_bytes >> 20 < 256 ? tl_max_bytes >> 20 : 256))
  tl_pieces=$(((tl_size - 1) / (tl_piece_mib << 20) + 1))
  tl_before=$(stat -L -c "$tl_stamp_format" "$tl_path")
  tl_piece=0
  while [ "$tl_piece" -lt "$tl_pieces" ]; do
    # Without what has been added to the file since it was listed.
    dd if="$tl_path" bs=1048576 skip=$((tl_piece * tl_piece_mib)) count="$tl_piece_mib" 2>/dev/null |
      head -c $((tl_size - (tl_piece * tl_piece_mib << 20))) >"$1.piece" || return
    tl_is_intact "$tl_path" "$tl_before" || return
    [ -n "$(tl_upload_list "$1" "$2" -v pieces="$tl_pieces" -v piece="$tl_piece" -v piece_size=$((tl_piece_mib << 20)))" ] ||
      return
    tl_piece=$((tl_piece + 1))
  done
  cat "$1"
  if [ "$tl_method" = post ]; then
    tl_warn "${tl_path#./} is too large for one upload, so it is saved as $tl_pieces files that end in" \
      ".part-N-of-$(printf %05d "$tl_pieces"); join them with cat"
  fi
}

# tl_upload LIST FOLDER
# FOLDER is empty, or ends in a slash.
tl_upload() {
  tl_grant=${tl_results#file:}
  tl_method=$(tl_grant_value "$tl_grant" method)
  tl_max_bytes=$(tl_grant_value "$tl_grant" max-bytes)
  # Azure Files takes 4 MiB in a request.
  if [ "$tl_method" = share ]; then tl_max_bytes=4194304; fi

  true >"$1.small"
  while IFS= read -r tl_line; do
    tl_size=${tl_line%% *}
    tl_unescape "${tl_line#* * * }"
    if [ ! -r "$tl_path" ]; then
      printf '%s is not readable\n' "${tl_line#* * * }" >&2
    elif [ "$tl_size" -le "${tl_max_bytes:-$tl_size}" ]; then
      printf '%s\n' "$tl_line" >>"$1.small"
    else
      printf '%s\n' "$tl_line" >"$1.large"
      tl_upload_in_pieces "$1.large" "$2"
      rm -f "$1.large.piece"
    fi
  done <"$1"
  if [ -s "$1.small" ]; then tl_upload_list "$1.small" "$2"; fi
}
