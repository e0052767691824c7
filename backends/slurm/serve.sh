# shellcheck shell=sh
# Runs on the login node, and runs each script that train sends, until its input ends. login_node.cpp sets `mark`.
#
# A request is a line with two sizes, and then a script and its input, of those sizes. A reply is the script's output,
# the mark, its exit code and a newline, its errors, and the mark again. GNU head reads no more than it is asked for.

# Many sites set Slurm up only for login shells.
if ! command -v squeue >/dev/null; then
  eval "$(bash -l -c 'echo; for name in PATH SLURM_CONF; do [ -z "${!name}" ] || printf "export $name=%q; " "${!name}"; done' </dev/null 2>/dev/null | tail -n 1)"
fi

# shellcheck disable=SC2154
printf '%s\n%s\n%s\n%s\n%s' "$HOME" "$PWD" "$PATH" "$SLURM_CONF" "$mark"
while read -r script_size input_size; do
  script=$(head -c "$script_size")
  if [ "$input_size" = 0 ]; then
    { errors=$(eval "$script" 2>&1 >&3 </dev/null); } 3>&1
  else
    # What a script leaves of its input must not be taken for the next request.
    { errors=$(head -c "$input_size" | { (eval "$script") 2>&1 >&3; code=$? && cat >/dev/null && exit "$code"; }); } 3>&1
  fi
  printf '%s%s\n%s%s' "$mark" "$?" "$errors" "$mark"
done
