# shellcheck shell=sh
# Tells the service, by the exit code 152, that this replica was stopped at about its deadline. The deadline counts from
# before the image was pulled, as resolv.conf does, and from before the volumes were attached, hence the margin.
tl_note_deadline() {
  if [ -z "${TRAIN_DEADLINE_SECONDS:-}" ]; then return; fi
  if [ "$tl_status" = 152 ]; then
    tl_say "the program exited with code 152, which here would mean --max-run-time; it is reported as 153"
    tl_status=153
  fi
  if [ -z "$tl_stopping" ]; then return; fi
  tl_created=$(date -r /etc/resolv.conf +%s 2>/dev/null) || return
  if [ $(($(date +%s) - tl_created + 120)) -ge "$TRAIN_DEADLINE_SECONDS" ]; then tl_status=152; fi
}
