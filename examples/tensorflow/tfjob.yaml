# In this folder: train run tfjob.yaml --backend local
apiVersion: kubeflow.org/v1
kind: TFJob
metadata:
  name: fit-line
spec:
  tfReplicaSpecs:
    Chief:
      template: &pod
        spec:
          containers:
            - name: tensorflow
              image: tensorflow/tensorflow:2.18.0
              command: [python, -m, trainer.task]
              args: [--steps, "60"]
    Worker:
      replicas: 1
      template: *pod
