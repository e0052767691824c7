words: [submit, "Pinned_1 \xE9", --nodes=2, --script=run.sh, --labels=team=vision, --env=A=1]
status:
  name: "Pinned_1 \xE9"
  jobId: "Pinned_1 \xE9"
  backend: vertex
  state: RUNNING
  labels: {team: vision}
replicas:
- [chief, 0]
- [worker, 0]
logs: ['[chief-0] started', '[worker-0] started']
key: '1000000000000000000'
body:
  displayName: "Pinned_1 \xE9"
  labels: {team: vision, train-digest: v1-c4d2afa4a110b228ec5759ff1c9d57a5, train-job: pinned-1-66b770, train-roles: chief-1_worker-1}
  jobSpec:
    workerPoolSpecs:
    - machineSpec: {machineType: n1-standard-4}
      replicaCount: '1'
      containerSpec:
        imageUri: i
        command: [/bin/sh, -c, (left out), launcher, --place, tf-config, --code, /gcs/bucket/packages/578a1527d683c73fed31238c9bac1c926ab08dc2c674fe37f84f9c1123c9287b.tar.gz,
          --digest, 578a1527d683c73fed31238c9bac1c926ab08dc2c674fe37f84f9c1123c9287b, --roles, 'chief:1,worker:1', --]
        args: [./run.sh]
        env:
        - {name: A, value: '1'}
        - {name: PYTHONUNBUFFERED, value: '1'}
        - {name: TRAIN_JOB_NAME, value: "Pinned_1 \xE9"}
    - machineSpec: {machineType: n1-standard-4}
      replicaCount: '1'
      containerSpec:
        imageUri: i
        command: [/bin/sh, -c, (left out), launcher, --place, tf-config, --code, /gcs/bucket/packages/578a1527d683c73fed31238c9bac1c926ab08dc2c674fe37f84f9c1123c9287b.tar.gz,
          --digest, 578a1527d683c73fed31238c9bac1c926ab08dc2c674fe37f84f9c1123c9287b, --roles, 'chief:1,worker:1', --]
        args: [./run.sh]
        env:
        - {name: A, value: '1'}
        - {name: PYTHONUNBUFFERED, value: '1'}
        - {name: TRAIN_JOB_NAME, value: "Pinned_1 \xE9"}
output:
  workerpool0-0: |
    started
  workerpool1-0: |
    started
