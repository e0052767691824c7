task.py: |
  print('task')
run.sh: |
  #!/bin/sh
  echo started
  exec sleep 300
trainer/__init__.py: ''
trainer/task.py: |
  print('trainer')
"trainer/data/w\xF6rter.txt": "eins\r\nzwei\r\n"
project/setup.py: |
  from setuptools import setup
  setup(name='model', packages=['model', 'util'])
project/model/__init__.py: ''
project/model/main.py: |
  print('model')
project/util/__init__.py: ''
source/.gitignore: |
  *.log
  !keep.log
  build/
source/.trainignore: |
  notes.md
source/.env: |
  LEFT=out
source/main.py: |
  print('source')
source/tool: |
  #!/bin/sh
source/drop.log: ''
source/keep.log: ''
source/notes.md: ''
source/build/out.o: ''
source/long-name-long-name-long-name-long-name-long-name-long-name-long-name-long-name-long-name-long-name-long-name-.txt: |
  too long for a plain tar header
dist/a-1.0.tar.gz: |
  not opened before the job runs
dist/b-1.0-py3-none-any.whl: |
  not opened before the job runs
requirements.txt: |
  numpy==2.1
pipeline.config: |
  input_path: "gs://bucket/data/*"
job.env: "# a comment\nA=1\nexport B='two words'\nC=\"\xE9\"\n"
flags.yaml: |
  --verbosity: info
overlay.yaml: |
  metadata: {annotations: {team: vision}}
numbers.yaml: |
  x: {version: 2.10, thousand: 1e3, upper: 1E+3, small: 1.5e-7, mode: 0644, zero: 0, zeros: 00, minus: -0, negative: -1.50, whole: 1.0, third: 0.3333333333333333333, big: 9223372036854775808, huge: 18446744073709551616, long: 123456789012345678901234, overflow: 1e999}
not-numbers.yaml: |
  x: [089, -0644, 0x1F, 0o7, +1, .5, 5., 1_000, 12:30, .inf, .nan, 2001-01-01, '2.10', "0644", 1.2.3]
constants.yaml: |
  x: [true, True, yes, no, on, OFF, y, 'true', null, ~, 'null', '', {}, [], [[]], {a: {}}, {a: }]
order.yaml: "z: 1\na: {b: 1, B: 2, 10: a, 9: b, '': empty, \xE9: 3}\nm: [3, 1, 2]\n"
anchors.yaml: |
  a: &base {k: 1, l: [1, 2]}
  b: {<<: *base, k: 2, m: *base}
blocks.yaml: |
  a: |
    one
      two
  b: >-
    folded
    text
escapes.yaml: |
  x: {"k\r\b\f\x7f\N\L\"\\/": "\a\b\t\n\v\f\r\e\x7f\N\_\L\P\ufeff\u202e\U0001F600"}
overlay.json: |
  {"z": [2.10, 1e3, 1E-2, -0, -0.0, 10000000000000000000, 100000000000000000000, true, null], "a\u0001\/": "\b\f\r\u007f\u0085\u2028\ud83d\ude00"}
ai-platform.yaml: |
  labels: {team: vision}
  trainingInput:
    scaleTier: CUSTOM
    runtimeVersion: 2.10
    pythonVersion: "3.7"
    masterType: standard_gpu
    workerType: n1-standard-8
    workerCount: 2
    workerConfig: {acceleratorConfig: {type: NVIDIA_TESLA_T4, count: 1}}
    parameterServerType: large_model
    parameterServerCount: 1
    evaluatorType: standard
    evaluatorCount: 1
    scheduling: {maxRunningTime: 7200s}
vertex.yaml: |
  baseOutputDirectory: {outputUriPrefix: gs://bucket/out}
  scheduling: {timeout: 600s, strategy: SPOT}
  workerPoolSpecs:
  - machineSpec: {machineType: n1-standard-4}
    replicaCount: 1
    diskSpec: {bootDiskType: pd-ssd, bootDiskSizeGb: 200}
    containerSpec: {imageUri: i, command: [run], args: [a], env: [{name: A, value: "1"}, {name: B, value: $(A)}]}
  - machineSpec: {machineType: n1-standard-8, acceleratorType: NVIDIA_TESLA_T4, acceleratorCount: 2}
    replicaCount: 3
    containerSpec: {imageUri: other}
roles.yaml: |
  apiVersion: train/v1
  image: i
  command: [run, --fast]
  args: [shared]
  roles:
    chief: {script: task.py, args: [], env: {WHO: chief}, machineType: n1-standard-8, cpu: 1500m, memory: 1.5Gi}
    worker: {replicas: 2, module: trainer.task, image: other, accelerator: {type: t4, count: 2}}
    ps: {shell: serve, bootDisk: {type: pd-ssd, sizeGb: 200}, args: [own]}
    evaluator: {command: [judge, all]}
google.yaml: |
  apiVersion: train/v1
  image: i
  command: [run]
  jobDir: gs://bucket/out
  vertexOutputVariables: true
  tfMaster: true
  region: us-central1
  roles:
    chief:
      machineType: a2-highgpu-1g
      google:
        gpuPartitionSize: 1g.5gb
        reservationAffinity: {reservationAffinityType: ANY_RESERVATION}
        lustreMounts: [{instanceIp: 10.0.0.3, volumeHandle: v, filesystem: f, mountPoint: m}]
    worker: {entrypoint: true}
  google:
    serviceAccount: jobs@project.example
    network: projects/1/global/networks/n
    kmsKeyName: projects/p/locations/l/keyRings/r/cryptoKeys/k
    reservedIpRanges: [a, b]
    pscInterfaceConfig: {networkAttachment: n}
    protectedArtifactLocationId: us-central1
    maxWaitTime: 1h
    enableWebAccess: true
    enableDashboardAccess: true
    persistentResourceId: pool
    tensorboard: board
    experiment: e
    experimentRun: r
    models: [m]
    priority: 500
    flexStart: true
    restartJobOnWorkerRestart: true
    resilientToWorkerRestart: true
    disableRetries: true
