#!/bin/sh
# Stands in for Slurm's srun and `scontrol show hostnames` in a job that was read from a batch script.
# Every replica runs that script, so srun starts only the tasks that Slurm would have put on this node.

if [ "${0##*/}" = scontrol ]; then
  case "$1 $2" in "show hostname"*) echo "${3:-$SLURM_JOB_NODELIST}" | tr , '\n' && exit ;; esac
  echo "train: there is no Slurm here, so scontrol $1 does nothing" >&2
  exit 1
fi

nodes='' tasks='' tasks_per_node='' hosts=''
while [ "${1#-}" != "$1" ]; do
  option=$1 value=''
  shift
  case $option in
    --) break ;;
    --*=*) value=${option#*=} option=${option%%=*} ;;
    -[NnwcGJopetAxmDi] | --nodes | --ntasks* | --nodelist | --cpus-per-* | --gpus* | --gres | --mem* | --output | \
      --error | --job-name | --time | --partition | --export | --cpu-bind | --gpu-bind | --jobid | --mpi | --wait)
      value=$1 && shift
      ;;
    -[Nnw]?*) value=${option#-?} option=${option%"$value"} ;;
  esac
  case $option in
    -N | --nodes) nodes=${value%-*} ;;
    -n | --ntasks) tasks=$value ;;
    --ntasks-per-node) tasks_per_node=$value ;;
    -w | --nodelist) hosts=$value ;;
  esac
done

# The step's own numbers replace the job's. It takes the first nodes, or those that it names.
if [ -z "$nodes" ] && [ -n "$hosts" ]; then nodes=$(echo "$hosts" | tr , '\n' | wc -l); fi
nodes=${nodes:-$SLURM_JOB_NUM_NODES}
if [ -z "$tasks$tasks_per_node" ] && [ "$nodes" = "$SLURM_JOB_NUM_NODES" ]; then tasks=$SLURM_NTASKS; fi
tasks=${tasks:-$((nodes * ${tasks_per_node:-$SLURM_NTASKS_PER_NODE}))}
tasks_per_node=${tasks_per_node:-$(((tasks + nodes - 1) / nodes))}
hosts=${hosts:-$SLURM_JOB_NODELIST}
first_node=$(echo "$SLURM_JOB_NODELIST" | tr , '\n' | grep -nxF -m 1 "${hosts%%,*}" | cut -d: -f1)
node=$((TRAIN_RANK - ${first_node:-1} + 1))

# Scripts ask this of the first node to learn its address, and every replica needs the answer.
if [ "$1" = hostname ] && [ "$tasks" = 1 ]; then echo "${hosts%%,*}" && exit; fi
if [ "$node" -lt 0 ]; then exit 0; fi

export SLURM_NTASKS="$tasks" SLURM_NPROCS="$tasks" SLURM_NTASKS_PER_NODE="$tasks_per_node" SLURM_NODEID="$node"
export SLURM_NNODES="$nodes" SLURM_STEP_NUM_NODES="$nodes" SLURM_STEP_NUM_TASKS="$tasks" SLURM_STEP_NODELIST="$hosts"
children='' task=0
while [ "$task" -lt "$tasks_per_node" ] && [ $((node * tasks_per_node + task)) -lt "$tasks" ]; do
  export SLURM_LOCALID="$task" SLURM_PROCID=$((node * tasks_per_node + task))
  if [ "$tasks_per_node" = 1 ]; then exec "$@"; fi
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
for child in $children; do
  wait "$child"
  code=$?
  if [ "$code" -gt "$status" ]; then status=$code; fi
done
exit "$status"
