# shellcheck shell=sh
# The launcher's own messages.

tl_say() { printf 'train: %s\n' "$*" >&2; }

# Exit code 125 means that the launcher failed, and not the program.
tl_fail() {
  tl_say "$@"
  exit 125
}
