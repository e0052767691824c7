# shellcheck shell=sh
# Copies the code archive or a package to the replica's own disk.

# tl_copy SOURCE FILE
# SOURCE is one of:
#   env:NAME   the URL in the variable NAME
#   PREFIX.    a file that was split into PREFIX.0, PREFIX.1 and so on
#   PATH       any other file
tl_copy() {
  case $1 in
    env:*) tl_download "${1#env:}" "$2" ;; # with download
    *.) cat "$1"* >"$2" ;;
    *) cat "$1" >"$2" ;;
  esac || tl_fail "cannot read $1"
}
