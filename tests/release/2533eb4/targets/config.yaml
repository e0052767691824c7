apiVersion: train/v1
targets:
  laptop:
    backend: local
    env:
    - OMP_NUM_THREADS=1
    start-port: "23000"
  aks:
    backend: kubeflow
    kubeconfig: /etc/aks/config
    context: prod
    namespace: vision
    image: i
    map:
    - gs://b=https://acct.file.core.windows.net/share
    storage-secret: key
    mount:
    - source: pvc://data
      path: /data
      read-only: "true"
    labels:
    - team=vision
    - tier=1
    node-selector:
    - pool=gpu
    spot: true
    chief: false
    nodes: "2"
    cpu: "500m"
    ttl: "7d"
    secret:
    - OTHER=store/key
    scratch:
    - size: "1Gi"
      path: /s
    env:
    - "NOTE=é: #1"
    - B=0644
    wait: true
    gpu: k80:1
  google:
    backend: vertex
    project: p
    region: us-central1
    runtime-version: "2.10"
    args:
    - a
    - b
    overlay: /FOLDER/work/overlay.yaml
  azure:
    backend: azure-ml
    subscription: sub
    resource-group: group
    workspace: space
    image: i
    datastore:
    - https://acct.blob.core.windows.net/container=store
    copy-storage-key: true
  batch:
    backend: batch-ai
    subscription: sub
    resource-group: group
    workspace: space
    cluster: c
    image: i
    staging-bucket: https://acct.file.core.windows.net/share/stage
  ffdl:
    backend: ffdl
    image: i
    job-dir: s3://results/out
    storage-endpoint: http://s3.example
default: laptop
