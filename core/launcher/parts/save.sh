# shellcheck shell=sh
# For --save-dir: a helper copies the files that have changed to the job dir, now and then and at the end.
#
# Each folder has its own files in $tl_state/save-NUMBER (tl_saving):
#   folder     a link to it, from when the program is about to start
#   last-run   a link to where it is while a restart is prepared
#   saved      a LIST of its files as they were when they were copied
#   inherited  a LIST of files that are not this replica's to save

# tl_for_each_save_dir FUNCTION
# Calls it with tl_save_dir, tl_save_name and tl_saving set. Fails if any call does.
tl_for_each_save_dir() {
  tl_later_dirs=$tl_save_dirs
  tl_save_number=0
  tl_any_failed=0
  while [ -n "$tl_later_dirs" ]; do
    tl_save_dir=${tl_later_dirs%%"$tl_newline"*}
    tl_later_dirs=${tl_later_dirs#*"$tl_newline"}
    tl_save_name=${tl_later_dirs%%"$tl_newline"*}
    tl_later_dirs=${tl_later_dirs#*"$tl_newline"}
    tl_save_number=$((tl_save_number + 1))
    tl_saving=$tl_state/save-$tl_save_number
    "$1" || tl_any_failed=1
  done
  return "$tl_any_failed"
}

# A restart unpacks the code anew. What the last run wrote there may not be saved yet, and the next may resume from it.
tl_set_last_run_aside() {
  if [ -d "$tl_work/code" ] && [ ! -e "$tl_work/last-run" ]; then mv "$tl_work/code" "$tl_work/last-run"; fi
}

# What came with the code or the image is not saved, or an old checkpoint could replace a newer one in the job dir.
tl_list_inherited_files() {
  tl_inherited=${tl_work:-$tl_state}/inherited-$tl_save_number
  if [ ! -e "$tl_inherited" ]; then
    (cd "$tl_folder" && export LC_ALL=C && tl_list_files) >"$tl_inherited"
  fi
  true >>"$tl_inherited"
  ln -sfn "$tl_inherited" "$tl_saving/inherited"
}

tl_create_save_dir() {
  case $tl_save_dir in
    /*) tl_folder=$tl_save_dir ;;
    *) tl_folder=$PWD/$tl_save_dir ;;
  esac
  mkdir -p "$tl_folder" || tl_fail "cannot create the folder $tl_save_dir, which is to be saved"
  tl_last_folder=$tl_work/last-run/${tl_folder#"$tl_work"/code/}
  if [ -d "$tl_last_folder" ]; then cp -RPlf "$tl_last_folder/." "$tl_folder"; fi
  mkdir -p "$tl_saving"
  tl_list_inherited_files
  ln -sfn "$tl_last_folder" "$tl_saving/last-run"
  ln -sfn "$tl_folder" "$tl_saving/folder"
}

tl_create_save_dirs() {
  tl_for_each_save_dir tl_create_save_dir
  if [ -d "$tl_work/last-run" ]; then rm -rf "$tl_work/last-run"; fi
  true >"$tl_state/prepared"
}

# Prints a LIST of the working directory.
tl_list_files() {
  find . -name lost+found -prune -o \( -type f -o -type l \) -exec stat -L -c "%f $tl_stamp_format %n//" {} + |
    TRAIN_HERE=$(pwd -P) TRAIN_RESULTS=$tl_results TRAIN_STATE=$tl_state awk "$(cat parts/list_files.awk)"
} 2>"$tl_saving/unlisted"

# Prints the inodes of the files that are open for writing.
tl_list_open_files() {
  find /proc/[0-9]*/fd -type l -perm -200 -exec stat -L -c %i {} + | sort -u | tr '\n' ' '
}

# A file that is open may be half written. But a small one that has been open for long is a log or the like.
tl_leave_out_open_files() {
  awk -v now=" $(tl_list_open_files)" -v earlier=" $tl_open_earlier" \
    '!index(now, " " $2 " ") || (index(earlier, " " $2 " ") && $1 < 268435456)'
}

# With the other lists given twice, only lines of the first can be unique.
tl_list_changes() {
  true >>"$tl_saving/saved" && tl_list_files >"$tl_saving/files" &&
    (cd "$tl_saving" && sort files saved saved inherited inherited >all && uniq -u all) >"$tl_changed"
}

# Fails if a file is left to save.
tl_save_changes() {
  # A folder that the program has removed holds nothing.
  cd -P "$tl_saving/last-run" || cd -P "$tl_saving/folder" || return 0
  tl_changed=$tl_saving/changed
  if ! tl_list_changes; then
    tl_cause="its files cannot be listed; is the disk full?"
    return 1
  fi

  tl_processes=8
  if [ -z "$tl_is_final" ]; then
    [ -s "$tl_changed" ] || return 0
    # Some file systems keep times to the second, and would not show another change within it.
    sleep 1
    tl_list_files | sort - "$tl_changed" | uniq -d | tl_leave_out_open_files >"$tl_saving/settled"
    mv "$tl_saving/settled" "$tl_changed"
    # The program needs its memory.
    tl_processes=2
  fi
  tl_in_parallel "$tl_processes" tl_store "$tl_changed" "$tl_save_name"
  sort "$tl_saving/files" "$tl_saving/saved" "$tl_changed.done" | uniq -d >"$tl_saving/saved.new"
  mv "$tl_saving/saved.new" "$tl_saving/saved"

  tl_progress=$(($(wc -l <"$tl_changed.done") - $(wc -l <"$tl_changed")))
  if grep 'Permission denied' "$tl_saving/unlisted" >>"$tl_changed.errors"; then tl_progress=$((tl_progress - 1)); fi
  if [ "$tl_progress" = 0 ]; then return; fi
  tl_explain "$tl_changed.errors" "$tl_results"
  return 1
}

tl_save_for_the_last_time() {
  if tl_retry tl_save_changes; then
    tl_link=$(sed -n 's/^link //p' "$tl_saving/unlisted" | head -n 1)
    if [ "$tl_rank" = 0 ] && [ -e "$tl_saving/folder" ] && [ ! -s "$tl_saving/saved" ]; then
      tl_warn "--save-dir $tl_save_dir has no new files to save"
    fi
    if [ -n "$tl_link" ]; then tl_warn "links to folders are not saved, such as $tl_link in $tl_save_dir"; fi
  else
    tl_say "cannot save $tl_save_dir to the job dir: $tl_cause" 2>>"$tl_state/unsaved"
    # The next folder need not wait as long for the same store.
    tl_retry_seconds=0
    return 1
  fi
}

tl_save() {
  exec >/dev/null 2>&1
  tl_interval=${TRAIN_SAVE_SECONDS:-180}
  case $tl_interval in *[!0-9]* | 0*) tl_interval=180 ;; esac
  tl_sampled_at=0

  # The first copy is soon, so that a store which cannot be reached is reported early.
  tl_seconds=1
  while tl_is_wanted "$tl_state/saving" && [ ! -e "$tl_state/prepared" ]; do tl_nap 0.5; done
  while true; do
    tl_pause "$tl_seconds" "$tl_state/saving"
    tl_is_wanted "$tl_state/saving" || break
    if [ $(($(date +%s) - tl_sampled_at)) -ge 60 ]; then
      tl_open_earlier=$tl_open_at_sample
      tl_open_at_sample=$(tl_list_open_files)
      tl_sampled_at=$(date +%s)
    fi
    if tl_for_each_save_dir tl_save_changes; then
      tl_seconds=$tl_interval tl_failures=0
    else
      tl_seconds=$((tl_interval < 15 ? tl_interval : 15)) tl_failures=$((tl_failures + 1))
      if [ "$tl_failures" = 2 ]; then tl_warn "files are not reaching the job dir yet: $tl_cause"; fi
    fi
  done

  tl_is_final=yes
  tl_for_each_save_dir tl_save_for_the_last_time
}

tl_start_saving() {
  if [ -z "$tl_save_dirs" ]; then return; fi
  { tl_can_store && tl_find_tools find ln && true >"$tl_state/saving"; } || tl_fail "cannot use --save-dir: $tl_lack"
  tl_start_helper tl_save
  tl_saver=$!
}

# A program that has failed keeps its own exit code.
tl_finish_saving() {
  if [ -z "$tl_saver" ]; then return; fi
  rm -f "$tl_state/saving"
  tl_program_status=$tl_status
  tl_child=$tl_saver
  tl_wait_for_child
  if [ "$tl_status" != 0 ]; then
    grep -s . "$tl_state/unsaved" >&2 || tl_say "cannot save to the job dir: the copy was killed, or the disk is full"
    tl_status=125
  fi
  if [ "$tl_program_status" != 0 ]; then tl_status=$tl_program_status; fi
}
