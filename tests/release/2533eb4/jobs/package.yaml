apiVersion: train/v1
name: "Fit_1 é"
framework: pytorch
image: i
module: trainer.task
jobDir: gs://bucket/out
passJobDir: false
nprocPerNode: 2
code:
  packagePath: trainer
  packages:
  - dist/a-1.0.tar.gz
  requirements: requirements.txt
  setup: "echo a: b"
  files:
  - path: pipeline.config
    replaces: gs://bucket/p.config
stagingBucket: gs://bucket/stage
env:
  A: "1"
secrets:
- OTHER=store/key
- TOKEN
labels:
  team: vision
roles:
  chief:
    replicas: 1
    accelerator:
      type: nvidia-tesla-t4
      count: 2
  worker:
    replicas: 2
    accelerator:
      type: nvidia-tesla-t4
      count: 2
mounts:
- source: https://acct.file.core.windows.net/share
  path: /share
  readOnly: true
  secret: key
map:
  gs://old: pvc://data
storageSecret: key
scratch:
- size: "1Gi"
  path: /s
spot: true
maxRestarts: 2
maxRunTime: "1h30m"
gracePeriod: "45s"
ttl: "7d"
success: all
queue: q
overlay:
  x:
    version: 2.10
    thousand: 1e3
    upper: 1E+3
    small: 1.5e-7
    mode: 420
    zero: 0
    zeros: 0
    minus: -0
    negative: -1.50
    whole: 1.0
    third: "0.3333333333333333333"
    big: 9223372036854775808
    huge: 18446744073709551616
    long: "123456789012345678901234"
    overflow: "1e999"
