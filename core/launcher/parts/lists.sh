# shellcheck shell=sh
# Lists, for the options that repeat. A POSIX shell has no arrays, so a list is a string with a newline after each item.

tl_newline='
'

# tl_for_each FUNCTION LIST
# Calls FUNCTION with each item. Calls cannot be nested.
tl_for_each() {
  tl_items=$2
  while [ -n "$tl_items" ]; do
    tl_item=${tl_items%%"$tl_newline"*}
    tl_items=${tl_items#*"$tl_newline"}
    "$1" "$tl_item"
  done
}
