name: hello
description: "train/v1?digest=v1-775ed0746f6336d0630a977827275344&name=hello&parts=name:5aa7,image:75c2,shell:40a4,stagingBucket:c1a1,roles:8314&roles=chief:1"
version: "1.0"
learners: 1
gpus: 0
cpus: 1
memory: "4096MB"
data_stores:
- id: train
  type: mount_cos
  training_data:
    container: staging
  connection:
    auth_url: http://s3.test
    user_name: "<the S3 access key>"
    password: "<the S3 secret key>"
framework:
  name: custom
  version: registry.test:5000/hello
  command: "env PYTHONUNBUFFERED=1 TRAIN_JOB_DIR= TRAIN_JOB_NAME=hello bash start.sh chief:1 0 --roles chief:1 --report 'exited with code' -- /bin/sh -c 'echo hello'"
