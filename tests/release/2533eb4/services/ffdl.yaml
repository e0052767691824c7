words: [submit, "Pinned_1 \xE9", --nodes=2, --script=run.sh, --labels=team=vision, --env=A=1]
status:
  name: "Pinned_1 \xE9"
  jobId: "Pinned_1 \xE9"
  backend: ffdl
  state: RUNNING
  labels: {team: vision}
replicas:
- [chief, 0]
- [worker, 0]
logs: ['[chief-0] started', '[worker-0] started']
key: training-92245041
body:
  name: "Pinned_1 \xE9"
  description: train/v1?digest=v1-25b17fcba2b468292b063a9e621df59a&label.team=vision&name=Pinned_1%20%C3%A9&parts=name:475c,image:a054,script:5b67,jobDir:e021,env:c73d,labels:9477,roles:f86f,code:cd77&roles=chief:1,worker:1
  version: '1.0'
  learners: 2
  gpus: 0
  cpus: 1
  memory: 4096MB
  data_stores:
  - id: train
    type: mount_cos
    training_data: {container: results}
    training_results: {container: results}
    connection: {auth_url: 'http://s3.svc.cluster.local', user_name: (left out), password: (left out)}
  framework: {name: custom, version: i, command: "env A=1 PYTHONUNBUFFERED=1 TRAIN_JOB_DIR=\"$RESULT_BUCKET_DIR\"/out\
      \ 'TRAIN_JOB_NAME=Pinned_1 \xE9' bash start.sh chief:1,worker:1 0 --code code.tar.gz --roles chief:1,worker:1 --report\
      \ 'exited with code' --digest 578a1527d683c73fed31238c9bac1c926ab08dc2c674fe37f84f9c1123c9287b -- ./run.sh"}
output:
  0: |
    [chief-0] started
  1: |
    [worker-0] started
