# shellcheck shell=sh disable=SC2154
# The first input of the shell on the login node. login_node.cpp sets `mark`. Each later request defines the function
# `script`, and calls one of those here. A reply is the script's output, the mark, its exit code and a newline, its
# errors, and the mark again.

reply() { printf '%s%s\n%s%s' "$mark" "$1" "$errors" "$mark"; }

serve() {
  { errors=$(exec 2>&1 >&3 3>&- </dev/null && script); } 3>&1
  reply "$?"
}

# serve_with_input SIZE
# A shell may read ahead, so the input is sent only after a first mark. GNU head reads no more than it is asked for.
# What a script leaves of its input must not be taken for the next request.
serve_with_input() {
  printf %s "$mark"
  { errors=$(head -c "$1" | { (script) 2>&1 >&3; code=$? && cat >/dev/null && exit "$code"; }); } 3>&1
  reply "$?"
}

# Many sites set Slurm up only for login shells.
if ! command -v squeue >/dev/null; then
  eval "$(bash -l -c 'echo; for name in PATH SLURM_CONF; do [ -z "${!name}" ] || printf "export $name=%q; " "${!name}"; done' </dev/null 2>/dev/null | tail -n 1)"
fi

# The greeting.
printf '%s\n' "$HOME" "$PWD" "$PATH" "$SLURM_CONF"
export -p
printf %s "$mark"
