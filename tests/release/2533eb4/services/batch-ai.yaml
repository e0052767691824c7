words: [submit, "Pinned_1 \xE9", --nodes=2, --script=run.sh, --labels=team=vision, --env=A=1]
status:
  name: "Pinned_1 \xE9"
  jobId: "Pinned_1 \xE9"
  backend: batch-ai
  state: RUNNING
  labels: {team: vision}
replicas:
- [chief, 0]
- [worker, 0]
logs: ['[chief-0] started', '[worker-0] started']
key: /subscriptions/sub/resourceGroups/group/providers/Microsoft.BatchAI/workspaces/space/experiments/train/jobs/pinned-1-66b770
body:
  properties:
    cluster: {id: /subscriptions/sub/resourceGroups/group/providers/Microsoft.BatchAI/workspaces/space/clusters/cluster}
    nodeCount: 2
    environmentVariables:
    - {name: TRAIN_MARKS, value: 'train/v1?digest=v1-eedb40411c3179bb7b59329ca37c05c1&home=https://acct.file.core.windows.net/share/stage&label.team=vision&name=Pinned_1%20%C3%A9&parts=name:475c,script:5b67,stagingBucket:530a,env:c73d,labels:9477,roles:f86f,code:cd77,--cluster:9704&roles=chief:1,worker:1'}
    - {name: A, value: '1'}
    - {name: PYTHONUNBUFFERED, value: '1'}
    - {name: TRAIN_JOB_NAME, value: "Pinned_1 \xE9"}
    tensorFlowSettings: {pythonScriptFilePath: $AZ_BATCHAI_INPUT_SCRIPT/start.py, pythonInterpreterPath: python3, masterCommandLineArgs: 'worker
        2 TRAIN_JOB_DIR= --roles chief:1,worker:1 --report exited%20with%20code --digest 578a1527d683c73fed31238c9bac1c926ab08dc2c674fe37f84f9c1123c9287b
        --code $AZ_BATCHAI_JOB_MOUNT_ROOT/afs/stage/packages/578a1527d683c73fed31238c9bac1c926ab08dc2c674fe37f84f9c1123c9287b.tar.gz
        -- ./run.sh', workerCommandLineArgs: 'worker 2 TRAIN_JOB_DIR= --roles chief:1,worker:1 --report exited%20with%20code
        --digest 578a1527d683c73fed31238c9bac1c926ab08dc2c674fe37f84f9c1123c9287b --code $AZ_BATCHAI_JOB_MOUNT_ROOT/afs/stage/packages/578a1527d683c73fed31238c9bac1c926ab08dc2c674fe37f84f9c1123c9287b.tar.gz
        -- ./run.sh', workerCount: 2, parameterServerCount: 0}
    stdOutErrPathPrefix: $AZ_BATCHAI_JOB_MOUNT_ROOT/afs/stage
    inputDirectories:
    - {id: SCRIPT, path: $AZ_BATCHAI_JOB_MOUNT_ROOT/afs/stage/packages/launcher-96479bc02c76}
    outputDirectories:
    - {id: DEFAULT, pathPrefix: $AZ_BATCHAI_JOB_MOUNT_ROOT/afs/stage}
    mountVolumes:
      azureFileShares:
      - accountName: acct
        azureFileUrl: https://acct.file.core.windows.net/share
        credentials: {accountKey: (left out)}
        relativeMountPath: afs
output:
  stdout-wk-0.txt: |
    started
  stdout-wk-1.txt: |
    started
