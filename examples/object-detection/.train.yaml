apiVersion: train/v1
default: aks
targets:
  aks:
    backend: kubeflow
    cloud: aks
    # The records stay in their container. The command and pipeline.config go on saying gs://.
    map: gs://my-bucket=https://myaccount.blob.core.windows.net/records
    file: pipeline.config=gs://my-bucket/od/pipeline.config
    storage-secret: myaccount-key
