# A Job on a TPU Node: train submit --config job.yaml --backend gke-tpu --env MODEL_DIR=gs://BUCKET/resnet
apiVersion: batch/v1
kind: Job
metadata:
  name: resnet
spec:
  template:
    metadata:
      annotations:
        tf-version.cloud-tpus.google.com: "1.15"
    spec:
      restartPolicy: Never
      containers:
        - name: resnet
          image: gcr.io/tensorflow/tpu-models:r1.15
          command: [python, /tensorflow_tpu_models/models/official/resnet/resnet_main.py]
          args: [--model_dir=$(MODEL_DIR)]
          env:
            - {name: MODEL_DIR, value: gs://bucket/resnet}
          resources:
            limits:
              cloud-tpus.google.com/v3: 8
