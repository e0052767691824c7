#!/usr/bin/env bash
# Finds one FfDL learner's rank in a train job, and runs its launcher.
#
#   start.sh ROLES DECIDING_RANKS [LAUNCHER OPTION]... -- PROGRAM...
#
# ROLES is as in "chief:1,worker:2". DECIDING_RANKS, as in "0,1", are those whose success the job waits for.
set -u

readonly tensorflow_port=2222
# The code by which the launcher, too, says that train failed, and not the program.
readonly own_failure=125

roles=$1
deciding_ranks=$2
shift 2
# FfDL numbers its learners from 1.
rank=$((LEARNER_ID - 1))

# Prints HOST:PORT,... in rank order. The learners are the pods of one StatefulSet.
print_hosts() {
  local number separator=''
  for ((number = 0; number < NUM_LEARNERS; number++)); do
    printf '%s' "$separator$LEARNER_NAME_PREFIX-$number.$LEARNER_NAME_PREFIX:$tensorflow_port"
    separator=,
  done
}

# Prints this learner's name, such as worker-1.
print_replica_name() {
  local entry role count index=$rank
  for entry in ${roles//,/ }; do
    role=${entry%:*}
    count=${entry#*:}
    if ((index < count)); then break; fi
    index=$((index - count))
  done
  echo "$role-$index"
}

# FfDL keeps one log for all learners, so each line says whose it is.
prefix_lines() {
  local name line
  name=$(print_replica_name)
  # The last line may lack its newline.
  while IFS= read -r line || [[ -n $line ]]; do
    printf '[%s] %s\n' "$name" "$line"
  done
}

# Waits for at most ten seconds: a process that the program left behind may keep the log open for ever.
wait_for_last_lines() {
  local prefixer=$1 tenths
  for ((tenths = 0; tenths < 100; tenths++)); do
    kill -0 "$prefixer" 2>/dev/null || return 0
    sleep 0.1
  done
}

# The first learner to exit ends the job, so one that has succeeded waits for those that decide.
wait_for_deciding_ranks() {
  local folder=$RESULT_DIR/.train-done other
  mkdir -p "$folder" || exit $own_failure
  : >"$folder/$rank" || exit $own_failure
  for other in ${deciding_ranks//,/ }; do
    until [[ -e $folder/$other ]]; do sleep 1; done
  done
}

if ((NUM_LEARNERS == 1)); then
  exec sh launcher.sh --hosts "127.0.0.1:$tensorflow_port" "$@"
fi

# Descriptor 3 leads to prefix_lines. A pipe would wait for every process that holds it open.
exec 3> >(prefix_lines)
prefixer=$!
sh launcher.sh --rank "$rank" --hosts "$(print_hosts)" "$@" >&3 2>&3 3>&-
status=$?
exec 3>&-
wait_for_last_lines "$prefixer"

if ((status != 0)); then exit "$status"; fi
wait_for_deciding_ranks
