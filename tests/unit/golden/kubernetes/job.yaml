apiVersion: batch/v1
kind: Job
metadata:
  name: fine-tune-a2f85a
  namespace: vision
  labels:
    app.kubernetes.io/managed-by: train
    team: vision
    train/job: fine-tune-a2f85a
    kueue.x-k8s.io/queue-name: gpus
  annotations:
    train/format: "1"
    train/name: Fine_Tune
    train/digest: v1-bfaea68ab20f164b9610e9d7677787a0
    train/parts: name:1cc0,framework:81f5,image:f2bb,command:5508,env:6f27,secrets:8978,labels:9477,roles:8c07,scratch:8cba,maxRestarts:d473,maxRunTime:0f04,gracePeriod:60e7,ttl:7949,queue:4c82,--image-pull-secret:06c6,--k8s-service-account:ebe0
    train/roles: chief:1
    train/objects: Secret/fine-tune-a2f85a-secrets
    train/secrets: TOKEN
spec:
  backoffLimit: 2
  template:
    metadata:
      labels:
        app.kubernetes.io/managed-by: train
        team: vision
        train/job: fine-tune-a2f85a
        train/kind: Job
        train/role: chief
        sidecar.istio.io/inject: "false"
      annotations:
        sidecar.istio.io/inject: "false"
        cluster-autoscaler.kubernetes.io/safe-to-evict: "false"
        karpenter.sh/do-not-disrupt: "true"
        kubectl.kubernetes.io/default-container: train
        train/first-rank: "0"
    spec:
      restartPolicy: Never
      enableServiceLinks: false
      containers:
      - name: train
        image: pytorch/pytorch
        command:
        - python
        - train.py
        env:
        - name: EPOCHS
          value: "3"
        - name: PYTHONUNBUFFERED
          value: "1"
        - name: TRAIN_JOB_DIR
          value: ""
        - name: TRAIN_JOB_NAME
          value: Fine_Tune
        - name: TOKEN
          valueFrom:
            secretKeyRef:
              name: fine-tune-a2f85a-secrets
              key: TOKEN
        - name: LOCAL_RANK
          value: "0"
        - name: LOCAL_WORLD_SIZE
          value: "1"
        - name: MASTER_ADDR
          value: "127.0.0.1"
        - name: MASTER_PORT
          value: "29500"
        - name: NODE_RANK
          value: "0"
        - name: PET_MASTER_ADDR
          value: "127.0.0.1"
        - name: PET_MASTER_PORT
          value: "29500"
        - name: PET_NNODES
          value: "1"
        - name: PET_NODE_RANK
          value: "0"
        - name: RANK
          value: "0"
        - name: TRAIN_INDEX
          value: "0"
        - name: TRAIN_RANK
          value: "0"
        - name: TRAIN_ROLE
          value: chief
        - name: TRAIN_WORLD_SIZE
          value: "1"
        - name: WORLD_SIZE
          value: "1"
        resources:
          requests:
            cpu: "4"
            memory: "16Gi"
          limits:
            memory: "16Gi"
            nvidia.com/gpu: 1
        volumeMounts:
        - name: train-shm
          mountPath: /dev/shm
        - name: scratch-0
          mountPath: /scratch
      shareProcessNamespace: true
      volumes:
      - name: train-shm
        emptyDir:
          medium: Memory
      - name: scratch-0
        ephemeral:
          volumeClaimTemplate:
            spec:
              accessModes:
              - ReadWriteOnce
              resources:
                requests:
                  storage: "10Gi"
      serviceAccountName: trainer
      imagePullSecrets:
      - name: registry
      terminationGracePeriodSeconds: 60
      tolerations:
      - key: nvidia.com/gpu
        operator: Exists
        effect: NoSchedule
      nodeSelector:
        cloud.google.com/gke-accelerator: nvidia-tesla-t4
      securityContext:
        fsGroup: 1000
  activeDeadlineSeconds: 3600
  ttlSecondsAfterFinished: 86400
