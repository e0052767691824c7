apiVersion: train/v1
name: tpu
image: i
shell: "true"
roles:
  chief:
    replicas: 1
  worker:
    replicas: 3
tpu:
  type: v5litepod-8
  topology: "2x4"
  chipsPerHost: 4
  slices: 2
  tfVersion: "2.10"
