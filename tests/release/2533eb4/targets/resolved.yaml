list:
- name: aks
  backend: kubeflow
  default: true
  files: [/FOLDER/home/.config/train/config.yaml, /FOLDER/work/.train.yaml]
- name: azure
  backend: azure-ml
  default: false
  files: [/FOLDER/home/.config/train/config.yaml]
- name: batch
  backend: batch-ai
  default: false
  files: [/FOLDER/home/.config/train/config.yaml]
- name: ffdl
  backend: ffdl
  default: false
  files: [/FOLDER/home/.config/train/config.yaml]
- name: google
  backend: vertex
  default: false
  files: [/FOLDER/home/.config/train/config.yaml]
- name: laptop
  backend: local
  default: false
  files: [/FOLDER/home/.config/train/config.yaml]
- name: old
  backend: kubernetes
  default: false
  files: [/FOLDER/work/.train.yaml]
targets:
  aks:
    show:
      backend: kubeflow
      kubeconfig: /etc/aks/config
      context: prod
      namespace: demo
      image: i
      map: ['gs://b=https://acct.file.core.windows.net/share']
      storage-secret: key
      mount:
      - {source: 'pvc://data', path: /data, read-only: 'true'}
      labels: [team=vision, tier=1, project=demo]
      node-selector: [pool=gpu]
      spot: true
      chief: false
      nodes: '2'
      cpu: 500m
      ttl: 7d
      secret: [OTHER=store/key]
      scratch:
      - {size: 1Gi, path: /s}
      env: ["NOTE=\xE9: #1", B=0644, A=1, B=from the project]
      wait: true
      gpu: k80:1
      accelerators: {nvidia-tesla-k80: nvidia-tesla-t4}
    job:
      apiVersion: train/v1
      name: job
      image: i
      shell: 'true'
      env: {A: '1', B: from the project, NOTE: "\xE9: #1"}
      secrets: [OTHER=store/key]
      labels: {project: demo, team: vision, tier: '1'}
      roles:
        worker:
          replicas: 2
          cpu: 500m
          accelerator: {type: nvidia-tesla-t4, count: 1}
      mounts:
      - {source: 'pvc://data', path: /data, readOnly: true}
      map: {'gs://b': 'https://acct.file.core.windows.net/share'}
      storageSecret: key
      scratch:
      - {size: 1Gi, path: /s}
      spot: true
      ttl: 7d
  azure:
    show:
      backend: azure-ml
      subscription: sub
      resource-group: group
      workspace: space
      image: i
      datastore: ['https://acct.blob.core.windows.net/container=store']
      copy-storage-key: true
    job:
      apiVersion: train/v1
      name: job
      image: i
      shell: 'true'
      roles:
        chief: {replicas: 1}
  batch:
    show: {backend: batch-ai, subscription: sub, resource-group: group, workspace: space, cluster: c, image: i, staging-bucket: 'https://acct.file.core.windows.net/share/stage'}
    job:
      apiVersion: train/v1
      name: job
      image: i
      shell: 'true'
      stagingBucket: https://acct.file.core.windows.net/share/stage
      roles:
        chief: {replicas: 1}
  ffdl:
    show: {backend: ffdl, image: i, job-dir: 's3://results/out', storage-endpoint: 'http://s3.example'}
    job:
      apiVersion: train/v1
      name: job
      image: i
      shell: 'true'
      jobDir: s3://results/out
      roles:
        chief: {replicas: 1}
  google:
    show:
      backend: vertex
      project: p
      region: us-central1
      runtime-version: '2.10'
      args: [a, b]
      overlay: /FOLDER/work/overlay.yaml
    job:
      apiVersion: train/v1
      name: job
      framework: tensorflow
      image: tensorflow/tensorflow:2.10.0
      runtimeVersion: '2.10'
      shell: 'true'
      args: [a, b]
      roles:
        chief: {replicas: 1}
      overlay:
        metadata:
          annotations: {team: vision}
      region: us-central1
  laptop:
    show:
      backend: local
      env: [OMP_NUM_THREADS=1]
      start-port: '23000'
    job:
      apiVersion: train/v1
      name: job
      shell: 'true'
      env: {OMP_NUM_THREADS: '1'}
      roles:
        chief: {replicas: 1}
  old:
    show:
      backend: kubernetes
      runtime-version: '1.15'
      requirements: /FOLDER/work/requirements.txt
      map: ['gs://b=pvc://data']
      mount:
      - {source: 'pvc://in', path: /in}
      spot: true
      labels: [project=demo]
      images: {'1.15': 'registry.example/tf:1.15'}
    job:
      apiVersion: train/v1
      name: job
      framework: tensorflow
      image: registry.example/tf:1.15
      runtimeVersion: '1.15'
      shell: 'true'
      tfMaster: true
      code: {requirements: /FOLDER/work/requirements.txt}
      labels: {project: demo}
      roles:
        chief: {replicas: 1}
      mounts:
      - {source: 'pvc://in', path: /in}
      map: {'gs://b': 'pvc://data'}
      spot: true
