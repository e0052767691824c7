apiVersion: train/v1
name: roles
image: i
command:
- run
- --fast
args:
- shared
roles:
  chief:
    replicas: 1
    machineType: n1-standard-8
    cpu: "1500m"
    memory: "1536Mi"
    script: task.py
    args: []
    env:
      WHO: chief
  worker:
    replicas: 2
    accelerator:
      type: nvidia-tesla-t4
      count: 2
    image: other
    module: trainer.task
  ps:
    replicas: 1
    bootDisk:
      type: pd-ssd
      sizeGb: 200
    shell: serve
    args:
    - own
  evaluator:
    replicas: 1
    command:
    - judge
    - all
