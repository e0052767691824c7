# shellcheck shell=sh
# Sets the variables that the job's framework reads.

# tl_export NAME VALUE
# Leaves alone a variable that --keep names.
tl_export() {
  case $tl_keep in
    *" $1 "*) ;;
    *) export "$1=$2" ;;
  esac
}

# script.cpp adds a line here for each variable that the table in frameworks.cpp gives the framework, such as
#   tl_export RANK "$tl_rank"
