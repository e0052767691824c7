# shellcheck shell=sh

# tl_find_tools TOOL...
# If one is missing, fails and names it in tl_lack.
tl_find_tools() {
  for tl_tool in "$@"; do
    tl_lack="the image has no $tl_tool"
    command -v "$tl_tool" >/dev/null || return
  done
}
