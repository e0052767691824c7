#!/bin/bash
# In this folder: train run job.sbatch --backend local
#SBATCH --job-name=fit-line
#SBATCH -N 2 --ntasks-per-node=2
#SBATCH --time=10:00

MASTER_ADDR=$(scontrol show hostnames "$SLURM_JOB_NODELIST" | head -n 1)
export MASTER_ADDR MASTER_PORT=${MASTER_PORT:-29500} WORLD_SIZE=$SLURM_NTASKS
# shellcheck disable=SC2016 # each task expands the variable
srun bash -c 'RANK=$SLURM_PROCID python3 -m trainer.task'
