apiVersion: train/v1
name: google
image: i
command:
- run
jobDir: gs://bucket/out
vertexOutputVariables: true
tfMaster: true
roles:
  chief:
    replicas: 1
    machineType: a2-highgpu-1g
    accelerator:
      type: nvidia-tesla-a100
      count: 1
    google:
      gpuPartitionSize: "1g.5gb"
      reservationAffinity:
        reservationAffinityType: ANY_RESERVATION
      lustreMounts:
      - instanceIp: "10.0.0.3"
        volumeHandle: v
        filesystem: f
        mountPoint: m
  worker:
    replicas: 1
    entrypoint: true
region: us-central1
google:
  serviceAccount: jobs@project.example
  network: projects/1/global/networks/n
  kmsKeyName: projects/p/locations/l/keyRings/r/cryptoKeys/k
  reservedIpRanges:
  - a
  - b
  pscInterfaceConfig:
    networkAttachment: "n"
  protectedArtifactLocationId: us-central1
  maxWaitTime: "3600s"
  enableWebAccess: true
  enableDashboardAccess: true
  persistentResourceId: pool
  tensorboard: board
  experiment: e
  experimentRun: r
  models:
  - m
  priority: 500
  flexStart: true
  restartJobOnWorkerRestart: true
  resilientToWorkerRestart: true
  disableRetries: true
