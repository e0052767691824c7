# shellcheck shell=sh
# Creates the folders that --create names, for a backend that saves them by itself.

tl_create_folder() { mkdir -p -- "$1" || tl_fail "cannot create the folder $1"; }

tl_for_each tl_create_folder "$tl_new_folders"
