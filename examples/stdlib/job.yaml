# A Job with its PVC. In this folder: train run job.yaml --backend local
apiVersion: batch/v1
kind: Job
metadata:
  generateName: fit-line-
spec:
  backoffLimit: 0
  template:
    spec:
      restartPolicy: Never
      containers:
        - name: trainer
          image: python:3.12
          command: [python3, -m, trainer.task, --job-dir, /models/line]
          volumeMounts:
            - {name: models, mountPath: /models}
      volumes:
        - name: models
          persistentVolumeClaim: {claimName: models}
---
apiVersion: v1
kind: PersistentVolumeClaim
metadata:
  name: models
spec:
  accessModes: [ReadWriteOnce]
  resources:
    requests: {storage: 1Gi}
