#!/usr/bin/env bash
# Gives one FfDL learner its place in a train job.
#
#   start.sh ROLES DECIDING_RANKS [LAUNCHER OPTION]... -- PROGRAM...
set -u

roles=$1 deciding=$2
shift 2
rank=$((LEARNER_ID - 1))
if ((NUM_LEARNERS == 1)); then exec sh launcher.sh --hosts 127.0.0.1:2222 "$@"; fi

hosts='' first=0
for ((n = 0; n < NUM_LEARNERS; n++)); do hosts+=${hosts:+,}$LEARNER_NAME_PREFIX-$n.$LEARNER_NAME_PREFIX:2222; done
for entry in ${roles//,/ }; do
  ((rank < first)) || name=${entry%:*}-$((rank - first))
  first=$((first + ${entry#*:}))
done

# FfDL keeps one log for all learners.
exec 3> >(while IFS= read -r line || [[ -n $line ]]; do printf '[%s] %s\n' "$name" "$line"; done)
prefixer=$!
sh launcher.sh --rank "$rank" --hosts "$hosts" "$@" >&3 2>&3 3>&-
status=$?
exec 3>&-
# A process that the program left behind may keep the log open for ever.
for ((n = 0; n < 100; n++)); do
  kill -0 "$prefixer" 2>/dev/null || break
  sleep 0.1
done
((status == 0)) || exit "$status"

# The first learner to exit ends the job, so one that has succeeded waits for those that decide.
marks=$RESULT_DIR/.train-done
mkdir -p "$marks" && : >"$marks/$rank" || exit 125
for other in ${deciding//,/ }; do
  until [[ -e $marks/$other ]]; do sleep 1; done
done
