words: [submit, "Pinned_1 \xE9", --nodes=2, --script=run.sh, --labels=team=vision, --env=A=1]
status:
  name: "Pinned_1 \xE9"
  jobId: "Pinned_1 \xE9"
  backend: azure-ml
  state: RUNNING
  labels: {team: vision}
replicas:
- [chief, 0]
- [worker, 0]
logs: ['[chief-0] started', '[worker-0] started']
key: /subscriptions/sub/resourceGroups/group/providers/Microsoft.MachineLearningServices/workspaces/space/jobs/pinned-1-66b770
body:
  properties:
    jobType: Command
    displayName: "Pinned_1 \xE9"
    experimentName: train
    tags: {team: vision}
    properties: {train: 'train/v1?digest=v1-b83fa1d5fb9de7a47461b73f06d115a3&label.team=vision&name=Pinned_1%20%C3%A9&parts=name:475c,image:a054,script:5b67,env:c73d,labels:9477,roles:f86f,code:cd77&processes=1&roles=chief:1,worker:1'}
    codeId: /subscriptions/sub/resourceGroups/group/providers/Microsoft.MachineLearningServices/workspaces/space/codes/train-2ea60602ecd3d7e4cb71924544717650/versions/1
    environmentId: /subscriptions/sub/resourceGroups/group/providers/Microsoft.MachineLearningServices/workspaces/space/environments/train-de7d1b721a1e0632b7cf04edf5032c8e/versions/1
    resources: {instanceCount: 2, shmSize: 16g}
    environmentVariables: {A: '1', PYTHONUNBUFFERED: '1', TRAIN_JOB_NAME: "Pinned_1 \xE9"}
    distribution: {distributionType: TensorFlow, workerCount: 2, parameterServerCount: 0}
    command: >-
      env TRAIN_JOB_DIR= sh launcher.sh --code code.tar.gz --place tf-config --roles chief:1,worker:1 --report 'exited
      with code' --digest 578a1527d683c73fed31238c9bac1c926ab08dc2c674fe37f84f9c1123c9287b -- ./run.sh
output:
  user_logs/std_log_process_0.txt: |
    started
  user_logs/std_log_process_1.txt: |
    started
