#!/bin/sh
# Stands in for Slurm's commands in a job that was read from a batch script, under each of their names.
# Every replica runs that script, so srun starts only the tasks that Slurm would have put on this node.

# Prints a node's name, or its address if the options of `hostname` ask for that.
print_host() {
  case $2 in -i | -I | --*ip-address*) address=$(getent hosts "$1" | sed 's/ .*//; q') ;; *) address='' ;; esac
  echo "${address:-$1}"
}

case ${0##*/} in
  hostname) print_host "$SLURMD_NODENAME" "$1" && exit ;;
  module | ml) echo "train: passing over: module $*" >&2 && exit ;;
  scontrol)
    case "$1 $2" in "show hostname"*) echo "${3:-$SLURM_JOB_NODELIST}" | tr , '\n' && exit ;; esac
    echo "train: there is no Slurm here, so scontrol $1 does nothing" >&2
    exit 1
    ;;
esac

nodes='' tasks='' tasks_per_node='' hosts='' stops_all='' ignored=''
while [ "${1#-}" != "$1" ]; do
  option=$1 value=''
  shift
  case $option in
    --) break ;;
    --*=*) value=${option#*=} option=${option%%=*} ;;
    -[EHIKOQXZklsuv] | --exclusive | --exact | --overlap | --whole | --label | --unbuffered | --verbose | --quiet | \
      --pty | --kill-on-bad-exit | --no-* | --overcommit | --oversubscribe | --preserve-env | --contiguous | \
      --container-mount-home | --container-remap-root | --container-writable | --container-entrypoint) ;;
    -? | --*) value=$1 && shift ;;
    *) value=${option#-?} option=${option%"$value"} ;;
  esac
  case $option in
    -N | --nodes) nodes=${value%-*} ;;
    -n | --ntasks) tasks=$value ;;
    --ntasks-per-node) tasks_per_node=$value ;;
    -w | --nodelist) hosts=$value ;;
    -D | --chdir) cd "$value" || exit ;;
    -K | --kill-on-bad-exit) stops_all=${value:-1} ;;
    --export)
      while [ -n "$value" ]; do
        case ${value%%,*} in *=*) export "${value%%,*}" ;; esac
        case $value in *,*) value=${value#*,} ;; *) value='' ;; esac
      done
      ;;
    # A task may use all of its replica, and its output is not buffered.
    -[cGu] | --cpu* | --gpu* | --gres | --mem* | --exclusive | --exact | --overlap | --unbuffered | --jobid) ;;
    *) ignored="$ignored $option" ;;
  esac
done
if [ -n "$ignored" ] && [ "$TRAIN_RANK" = 0 ]; then echo "train: there is no Slurm here, so srun ignores$ignored" >&2; fi

# The step's own numbers replace the job's. It takes the first nodes, or those that it names.
if [ -z "$nodes" ] && [ -n "$hosts" ]; then nodes=$(echo "$hosts" | tr , '\n' | wc -l); fi
nodes=${nodes:-$SLURM_JOB_NUM_NODES}
if [ -z "$tasks$tasks_per_node" ] && [ "$nodes" = "$SLURM_JOB_NUM_NODES" ]; then tasks=$SLURM_NTASKS; fi
tasks=${tasks:-$((nodes * ${tasks_per_node:-$SLURM_NTASKS_PER_NODE}))}
if [ "$tasks" -lt "$nodes" ]; then nodes=$tasks; fi
hosts=$(echo "${hosts:-$SLURM_JOB_NODELIST}" | cut -d , -f "1-$nodes")

# Scripts ask this of a node to learn its address, and every replica needs the answer.
if [ "${1##*/}" = hostname ] && [ "$tasks" = 1 ]; then print_host "$hosts" "$2" && exit; fi

SLURMD_NODENAME=$(echo "$SLURM_JOB_NODELIST" | cut -d , -f $((TRAIN_RANK + 1)))
position=$(echo "$hosts" | tr , '\n' | grep -nxF -m 1 "$SLURMD_NODENAME") || exit 0
node=$((${position%%:*} - 1))
# The first nodes have one task more, if the tasks do not divide evenly.
share=$((tasks / nodes)) extra=$((tasks % nodes))
own_tasks=$((share + (node < extra))) first_task=$((node * share + (node < extra ? node : extra)))

export SLURM_NTASKS="$tasks" SLURM_NPROCS="$tasks" SLURM_NTASKS_PER_NODE=$((share + (extra > 0))) SLURM_NODEID="$node"
export SLURM_NNODES="$nodes" SLURM_STEP_NUM_NODES="$nodes" SLURM_STEP_NUM_TASKS="$tasks" SLURM_STEP_NODELIST="$hosts"
children='' task=0
while [ "$task" -lt "$own_tasks" ]; do
  export SLURM_LOCALID="$task" SLURM_PROCID=$((first_task + task))
  if [ "$own_tasks" = 1 ]; then exec "$@"; fi
  if [ -n "$SLURM_GPUS_PER_TASK" ]; then
    first_gpu=$((task * SLURM_GPUS_PER_TASK))
    CUDA_VISIBLE_DEVICES=$(seq -s , "$first_gpu" $((first_gpu + SLURM_GPUS_PER_TASK - 1))) "$@" &
  else
    "$@" &
  fi
  children="$children $!" task=$((task + 1))
done

# As with Slurm, the result is the highest exit code.
status=0
while [ -n "$children" ]; do
  sleep 0.2
  running=''
  for child in $children; do
    if kill -0 "$child" 2>/dev/null; then
      running="$running $child"
    else
      wait "$child"
      code=$?
      if [ "$code" -gt "$status" ]; then status=$code; fi
    fi
  done
  children=$running
  if [ "$status" != 0 ] && [ "${stops_all:-0}" != 0 ]; then
    for child in $children; do kill "$child"; done
    break
  fi
done
exit "$status"
