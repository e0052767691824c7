apiVersion: train/v1
name: od_01
framework: tensorflow
image: tensorflow/tensorflow:1.15.5-gpu-py3
runtimeVersion: "1.15"
pythonVersion: "3.7"
module: trainer.task
code:
  packagePath: trainer
labels:
  team: vision
roles:
  chief:
    replicas: 1
    machineType: n1-standard-8
    accelerator:
      type: nvidia-tesla-k80
      count: 1
  worker:
    replicas: 2
    machineType: n1-standard-8
    accelerator:
      type: nvidia-tesla-t4
      count: 1
  ps:
    replicas: 1
    machineType: n1-highmem-8
  evaluator:
    replicas: 1
    machineType: n1-standard-4
maxRunTime: "2h"
