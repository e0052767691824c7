name: pair
roles:
  chief:
    replicas: 1
    command:
    - python3.11
    - -m
    - trainer.task
    - --epochs
    - "5"
    - --job-dir
    - /results
    env:
      MODE: fast
      PYTHONUNBUFFERED: "1"
      TRAIN_JOB_DIR: /results
      TRAIN_JOB_NAME: pair
    launcher:
    - --roles
    - chief:1,worker:2
    - --framework
    - pytorch
    - --python
    - python3.11
  worker:
    replicas: 2
    command:
    - python3.11
    - -m
    - trainer.task
    - --epochs
    - "5"
    - --job-dir
    - /results
    env:
      MODE: fast
      PYTHONUNBUFFERED: "1"
      TRAIN_JOB_DIR: /results
      TRAIN_JOB_NAME: pair
    launcher:
    - --roles
    - chief:1,worker:2
    - --framework
    - pytorch
    - --python
    - python3.11
