#!/bin/sh
#SBATCH --job-name=pair
#SBATCH --chdir=/shared/me/jobs/pair
#SBATCH --output=slurm.out
#SBATCH --open-mode=append
#SBATCH --no-requeue
#SBATCH --cpus-per-task=4
#SBATCH --mem=1024M
#SBATCH --gpus-per-node=a100:2
#SBATCH --partition=gpu
#SBATCH --exclusive
#SBATCH --nodes=2
#SBATCH --ntasks-per-node=1
#SBATCH --time=2
tj_folder=/shared/me/jobs/pair
tj_start_folder='~'
tj_replicas=2 tj_deciders=2 tj_max_restarts=0 tj_time_limit=90
tj_name_replica() {
  if [ "$tj_rank" -ge 0 ]; then tj_replica=worker-$((tj_rank - 0)) tj_decides=yes; fi
}
tj_start_worker() {
  export PYTHONUNBUFFERED=1
  export TRAIN_JOB_DIR=/scratch/runs/pair
  export TRAIN_JOB_NAME=pair
  exec /bin/sh "$tj_folder/launcher.sh" --rank "$tj_rank" --hosts "$tj_hosts" --port "$tj_port" \
    --work "$tj_folder/work/$tj_replica" --roles worker:2 --framework pytorch \
    -- python3 -m torch.distributed.run --nproc_per_node=2 -m -- trainer.task --note 'it'\''s $HOME' --job-dir /scratch/runs/pair
}
tj_prepare() {
  mkdir -p -- /scratch/runs/pair || return
}
tj_start_tasks() {
  srun --kill-on-bad-exit=1 --export=ALL --wait=0 --cpus-per-task=4 /bin/sh "$tj_folder/job.sbatch" task "$@"
}
tj_has_succeeded() {
  : >"$tj_attempt/.seen"
  [ "$(find "$tj_attempt" -name '*.done' | wc -l)" -ge "$tj_deciders" ]
}
tj_run_task() {
  tj_attempt=$1 tj_hosts=$2 tj_port=$3 tj_rank=${SLURM_PROCID:-0} tj_stopped=''
  tj_name_replica
  trap tj_stopped=stopped TERM
  trap : HUP USR1 USR2
  echo "$(date +%s) $SLURMD_NODENAME" >"$tj_attempt/$tj_replica.start"
  (
    if [ -f "$tj_folder/secrets.sh" ]; then . "$tj_folder/secrets.sh"; fi
    cd "$tj_start_folder" 2>/dev/null || cd "$tj_folder" || exit 125
    export TRAIN_TASK="$tj_folder/$tj_replica"
    "tj_start_${tj_replica%-*}"
  ) >>"$tj_attempt/$tj_replica.log" 2>&1 </dev/null
  tj_code=$?
  echo "$(date +%s.%N) $tj_code $tj_stopped" >"$tj_attempt/$tj_replica.exit"
  if [ "$tj_code$tj_stopped" = 0 ] && [ -n "$tj_decides" ]; then
    : >"$tj_attempt/$tj_replica.done"
    if [ "$tj_deciders" -lt "$tj_replicas" ] && tj_has_succeeded; then exit 1; fi
  fi
  exit "$tj_code"
}
tj_find_addresses() {
  tj_port=$((20000 + SLURM_JOB_ID % 2400 * 5)) tj_hosts='' tj_group=0
  for tj_nodes in "${SLURM_JOB_NODELIST_HET_GROUP_0:-$SLURM_JOB_NODELIST}" "$SLURM_JOB_NODELIST_HET_GROUP_1" \
    "$SLURM_JOB_NODELIST_HET_GROUP_2" "$SLURM_JOB_NODELIST_HET_GROUP_3"; do
    tj_group=$((tj_group + 1))
    for tj_node in ${tj_nodes:+$(scontrol show hostnames "$tj_nodes")}; do
      tj_hosts=${tj_hosts:+$tj_hosts,}$tj_node:$((tj_port + tj_group))
    done
  done
}
tj_enforce_time_limit() {
  trap 'kill $! 2>/dev/null; exit' TERM
  sleep "$tj_time_limit" &
  wait $! || return
  echo "$(date +%s) it ran for longer than --max-run-time" >cancelled
  scancel "$SLURM_JOB_ID"
}
tj_run_attempt() {
  tj_attempt=$tj_folder/attempts/$(($(find attempts -mindepth 1 -maxdepth 1 | wc -l) + 1))
  mkdir "$tj_attempt" || exit 125
  tj_start_tasks "$tj_attempt" "$tj_hosts" "$tj_port"
  if tj_has_succeeded; then tj_result=succeeded && return; fi
  if [ -z "$tj_stopped" ] && ! grep -qs ' [1-9][0-9]* $' "$tj_attempt"/*.exit; then sleep 2; fi
  if [ -n "$tj_stopped" ] || [ -e cancelled ]; then tj_result=stopped && return; fi
  echo >>failures
  if [ "$(wc -l <failures)" -gt "$tj_max_restarts" ]; then tj_result=failed; fi
}
tj_run_job() {
  cd "$tj_folder" || exit 125
  (set -C && echo "$SLURM_JOB_ID" >id) 2>/dev/null
  grep -q . id || sleep 5
  if [ "$(cat id)" != "$SLURM_JOB_ID" ] || [ -e cancelled ]; then exit 143; fi
  tj_stopped='' tj_result='' tj_timer=''
  trap tj_stopped=yes TERM
  trap : HUP USR1 USR2
  rm -f ended && mkdir -p attempts
  if [ -n "$tj_time_limit" ]; then
    tj_enforce_time_limit &
    tj_timer=$!
  fi
  tj_find_addresses
  tj_prepare || tj_result=failed
  while [ -z "$tj_result" ]; do tj_run_attempt; done
  if [ -n "$tj_timer" ]; then kill "$tj_timer" 2>/dev/null; fi
  echo "$(date +%s) $tj_result" >ended
  [ "$tj_result" = succeeded ]
}
if [ "$1" = task ]; then
  shift
  tj_run_task "$@"
fi
tj_run_job
