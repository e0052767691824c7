# In this folder: train run pytorchjob.yaml --backend local
apiVersion: kubeflow.org/v1
kind: PyTorchJob
metadata:
  name: fit-line
spec:
  pytorchReplicaSpecs:
    Master:
      restartPolicy: Never
      template: &pod
        spec:
          containers:
            - name: pytorch
              image: pytorch/pytorch:2.7.1-cuda12.8-cudnn9-runtime
              command: [python, -m, trainer.task]
              args: [--steps, $(STEPS)]
              env:
                - name: STEPS
                  value: "60"
    Worker:
      replicas: 1
      restartPolicy: Never
      template: *pod
