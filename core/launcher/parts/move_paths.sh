# shellcheck shell=sh
# Replaces the paths of mounts in the job's text files. Some services choose where to mount storage only when the
# replica starts, so this cannot be done when the job is submitted.

# tl_move_paths_in FILE
tl_move_paths_in() {
  # Without "./", awk would read a name such as a=b as an assignment.
  TRAIN_MOVES=$tl_moves awk "$(cat parts/move_paths.awk)" "./$1" >"$tl_work/moved" || exit 125
  # Unlike mv, this keeps the file's permissions.
  cat "$tl_work/moved" >"./$1" || exit 125
}

if [ -n "$tl_moves" ]; then tl_for_each tl_move_paths_in "$tl_text_files"; fi
