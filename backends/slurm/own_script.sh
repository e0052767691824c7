# shellcheck shell=sh disable=SC2154,SC2034
# Added to the batch script when the program is a user's own batch script, which expects to be the one that Slurm runs.

# Called by the shell that is about to become the program.
tj_note_process() { sh -c 'echo "$PPID"' >"$tj_attempt/process"; }

tj_pass_on_signal() {
  if [ "$1" = TERM ] || [ "$1" = 15 ]; then tj_stopped=yes; fi
  kill "-$1" "$(cat "$tj_attempt/process")"
} 2>/dev/null

# tj_attend_script TASK-PID SIGNAL...
# Waits for the task. Slurm sends these signals to the batch script alone, so they are passed on.
tj_attend_script() {
  tj_task=$1
  shift
  # shellcheck disable=SC2064 # each trap names its own signal
  for tj_signal; do trap "tj_pass_on_signal $tj_signal" "$tj_signal"; done
  while kill -0 "$tj_task" 2>/dev/null; do wait "$tj_task"; done

  # A script that has called `scontrol requeue` may exit before Slurm's SIGTERM comes. It has not finished.
  trap '' TERM
  case $(squeue --noheader --jobs="$SLURM_JOB_ID" --format=%T 2>/dev/null) in
    COMPLETING | PENDING | REQUEUE*) tj_stopped=yes && rm -f "$tj_attempt"/*.done ;;
  esac
  trap tj_stopped=yes TERM
}
