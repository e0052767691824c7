# shellcheck shell=sh
# For a service that may lose the start of a log without saying so.

if [ -n "$TRAIN_START_LINE" ]; then printf '%s\n' "$TRAIN_START_LINE"; fi
unset TRAIN_START_LINE
