apiVersion: train/v1
name: custom
image: e
executorImage: true
module: a.task
code:
  packages:
  - gs://bucket/a.tar.gz
roles:
  chief:
    replicas: 1
    machineType: n1-standard-4
