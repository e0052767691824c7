apiVersion: train/v1
default: aks
x-shared: &shared
  labels: {project: demo}
targets:
  aks:  # adds to the user's target of this name
    <<: *shared
    namespace: demo
    env: {A: 1, B: from the project}
    accelerators: {nvidia-tesla-k80: nvidia-tesla-t4}
  old:
    <<: *shared
    backend: kubernetes
    runtime-version: 1.15
    images: {"1.15": registry.example/tf:1.15}
    requirements: requirements.txt
    map: ["gs://b=pvc://data"]
    mount: [{source: "pvc://in", path: /in}]
    spot: true
