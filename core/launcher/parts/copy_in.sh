# shellcheck shell=sh
# For --copy-from and --copy-to: brings data to the replica's own disk.

# tl_can_copy_in LOCATION
tl_can_copy_in() {
  tl_find_tools awk cp date du grep mktemp sed sort uniq wc xargs || return
  case $1 in file:*) tl_find_http_client ;; esac # with grant
}

# tl_copy_folder PATH
# Links are followed, since they may lead out of the folder.
tl_copy_folder() {
  if [ ! -e "$1" ]; then
    echo "there is no $1" >&2
    return 1
  fi
  if [ -d "$1" ]; then set -- "$1"/* "$1"/.[!.]* "$1"/..?*; fi
  for tl_entry in "$@"; do
    # A volume has this at its top, and only root can read it.
    case $tl_entry in */lost+found) continue ;; esac
    if [ -e "$tl_entry" ]; then printf '%s\000' "$tl_entry"; fi
  done | xargs -0 -r -n 100 -P 8 sh -c 'cp -RLf "$@" .' sh || tl_only_links_are_broken
} 2>"$tl_lists/files.errors"

# cp goes on after a link that leads nowhere, and GNU's and BusyBox's both report one in these words.
tl_only_links_are_broken() {
  [ -s "$tl_lists/files.errors" ] && ! grep -qv "stat '.*': No such file or directory$" "$tl_lists/files.errors"
}

# tl_try_copy_in LOCATION
tl_try_copy_in() {
  case $1 in
    file:*) tl_download_folder "${1#file:}" ;; # with download_folder
    *) tl_copy_folder "$1" ;;
  esac && return
  tl_explain "$tl_lists/files.errors" "$1"
  case $tl_cause in
    "there is no "* | *"no access"* | *"No such file"* | *"Permission denied"* | *"No space left"*) tl_is_refused=yes ;;
  esac
  true >>"$tl_lists/files"
  tl_progress=$(($(tl_kib_in .) - $(wc -l <"$tl_lists/files")))
  return 1
}

# tl_copy_in LOCATION FOLDER
# It runs in a subshell.
tl_copy_in() {
  export LC_ALL=C
  tl_can_copy_in "$1" || tl_fail "cannot copy data to $2: $tl_lack"
  { mkdir -p -- "$2" && cd -- "$2" && [ -w . ]; } || tl_fail "cannot copy data to $2: it is not a writable folder"

  # Only this user can read the lists, which hold signatures.
  tl_lists=$(mktemp -d "${tl_work:-${TMPDIR:-/tmp}}/.train-XXXXXX") || tl_fail "cannot create a working directory"
  export TMPDIR="$tl_lists"
  trap 'rm -rf "$tl_lists"' EXIT
  tl_say "copying data to $2"
  tl_retry tl_try_copy_in "$1" || tl_fail "cannot copy data to $2: $tl_cause"
  tl_link=$(grep -s -m 1 "stat '" "$tl_lists/files.errors")
  if [ -n "$tl_link" ]; then tl_warn "links that lead nowhere are not copied: $tl_link"; fi
}

# A replica that is restarted still has what it copied.
tl_copy_all_in() {
  tl_copy_number=0
  while [ -n "$tl_copies" ]; do
    tl_source=${tl_copies%%"$tl_newline"*}
    tl_copies=${tl_copies#*"$tl_newline"}
    tl_destination=${tl_copies%%"$tl_newline"*}
    tl_copies=${tl_copies#*"$tl_newline"}
    tl_copy_number=$((tl_copy_number + 1))

    if [ -e "$tl_work/copied-$tl_copy_number" ] && [ -d "$tl_destination" ]; then continue; fi
    (tl_copy_in "$tl_source" "$tl_destination") || exit 125
    if [ -d "$tl_work" ]; then true >"$tl_work/copied-$tl_copy_number"; fi
  done
}
