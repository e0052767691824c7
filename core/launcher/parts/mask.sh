# shellcheck shell=sh
# For --mask: takes the secrets out of a kept log. They reach awk in the environment and sed through a pipe, and are
# never in an argument or a file of ours.

# tl_find_secrets QUESTION
# See secrets.awk. No secret has a NUL, and not every awk can read one.
tl_find_secrets() {
  tr '\000' '\n' | awk -v question="$1" -v variables="$tl_masked_variables" "$(cat parts/secrets.awk)"
}

# tl_mask FILE
# What cannot be masked is dropped.
tl_mask() {
  if [ -z "$tl_masked_variables" ]; then return; fi
  if tl_commands=$(tl_find_secrets commands <"$1"); then
    if [ -z "$tl_commands" ]; then return; fi
    printf '%s\n' "$tl_commands" | sed -E -f /proc/self/fd/0 "$1" >masked && mv masked "$1" && return
  fi
  true >"$1"
  true >lost
}

# tl_mask_piece STREAM
# Masks the file "piece", with whatever was held back in front of it.
tl_mask_piece() {
  if [ -s "$1.held" ]; then
    cat piece >>"$1.held"
    mv "$1.held" piece
  fi
  tl_mask piece
}

# tl_hold_back_start_of_secret STREAM
# The rest of a secret may come with the next write.
tl_hold_back_start_of_secret() {
  tl_held=$(tail -c 131072 piece | tl_find_secrets unfinished)
  [ "$tl_held" -gt 0 ] || return
  tail -c "$tl_held" piece >"$1.held"
  head -c $(($(wc -c <piece) - tl_held)) piece >masked
  mv masked piece
}
