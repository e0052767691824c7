# In this folder: train run skypilot.yaml --backend local
name: fit-line
num_nodes: 2
workdir: .
resources:
  image_id: docker:python:3.12
envs:
  STEPS: 60
setup: python3 --version
run: |
  export MASTER_ADDR=$(echo "$SKYPILOT_NODE_IPS" | head -n 1)
  RANK=$SKYPILOT_NODE_RANK WORLD_SIZE=$SKYPILOT_NUM_NODES python3 -m trainer.task --steps "$STEPS"
