# shellcheck shell=sh
# For --report: ends the log of a failed program with its exit code, where the service does not record that.
# train finds the failed replica by this line.

tl_report_failure() {
  # A replica that was told to stop has not failed.
  if [ -n "$tl_report" ] && [ "$tl_status" != 0 ] && [ -z "$tl_stopping" ]; then
    tl_say "$tl_report $tl_status"
  fi
}
