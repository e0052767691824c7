name: census
description: "train/v1?digest=v1-5fe5f51f811b93de8e14f323261061ca&label.team=vision&name=census&parts=name:b5ee,framework:c47f,image:9550,command:ba34,args:7ce7,jobDir:9d92,env:50e8,labels:9477,roles:4318,mounts:0ce2,region:989f&roles=chief:1,worker:2,ps:1"
version: "1.0"
learners: 4
gpus: 2
gpu_type: nvidia-TeslaK80
cpus: 1.5
memory: "954MB"
data_stores:
- id: train
  type: mount_cos
  training_data:
    container: data
  training_results:
    container: results
  connection:
    auth_url: http://s3.test
    user_name: "<the S3 access key>"
    password: "<the S3 secret key>"
    region: eu-de
framework:
  name: tensorflow
  version: "1.5.0-gpu-py3"
  command: "env MODE=fast PYTHONUNBUFFERED=1 TRAIN_JOB_DIR=\"$RESULT_BUCKET_DIR\"/run TRAIN_JOB_NAME=census bash start.sh chief:1,worker:2,ps:1 0 --roles chief:1,worker:2,ps:1 --framework tensorflow --report 'exited with code' -- python census.py --data \"$DATA_DIR\"/sets/train $'it\\x27s \\x24(HOME)\\x0a'"
