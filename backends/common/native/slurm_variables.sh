# shellcheck shell=sh
# What Slurm tells a batch script of its job. host_list.sh comes before this.

# Replicas on one machine each get a loopback address, so that a script can tell them apart.
SLURM_JOB_NODELIST=$(train_hosts chief worker | grep -n . | sed 's/:[0-9]*$//; s/^\(.*\):127.0.0.1$/:127.0.0.\1/; s/^[0-9]*://' |
  tr '\n' , | sed 's/,$//')
# Scripts make ports out of its last digits, so it is a number, and the same on every replica.
SLURM_JOB_ID=1$(printf %s "$TRAIN_JOB_NAME" | md5sum | tr -cd 0-9 | cut -c1-6)
export SLURM_JOB_NODELIST SLURM_NODELIST="$SLURM_JOB_NODELIST" SLURM_JOB_ID SLURM_JOBID="$SLURM_JOB_ID"
export SLURM_JOB_NAME="$TRAIN_JOB_NAME" SLURM_SUBMIT_DIR="$PWD"
export SLURM_JOB_NUM_NODES="$TRAIN_WORLD_SIZE" SLURM_NNODES="$TRAIN_WORLD_SIZE" SLURM_NODEID="$TRAIN_RANK"
# Slurm runs the script itself on the first node alone.
export SLURM_PROCID=0 SLURM_LOCALID=0 SLURMD_NODENAME="${SLURM_JOB_NODELIST%%,*}"
# These would count nodes, where the script's program counts tasks.
unset RANK WORLD_SIZE TF_CONFIG CLUSTER_SPEC
