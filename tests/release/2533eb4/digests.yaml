'local: shell':
  words: [submit, j, --backend=local, --shell=true]
  digest: v1-dd991f02104e96558b0b7236da42ad42
  parts: name:f242,shell:18d1,roles:8314
'local: package':
  words: [submit, "Fit_1 \xE9", --backend=local, --package-path=trainer, --module-name=trainer.task, --nodes=3, "--env=A=\xE9",
    --labels=team=vision, --, --rate, 1e3, "a\rb"]
  digest: v1-e814e9fb7b907d9c4bb312a33b464b85
  parts: name:7de1,module:930d,args:a065,code:7269,env:4ecb,labels:9477,roles:df00
'kubernetes: shell':
  words: [submit, j, --backend=kubernetes, --image=i, --shell=true]
  digest: v1-6fc9387a1dec56f76e1e7b5f537a36ec
  parts: name:f242,image:a054,shell:18d1,roles:8314
'kubernetes: package':
  words: [submit, "Fit_1 \xE9", --backend=kubernetes, --image=i, --package-path=trainer, --module-name=trainer.task, --nodes=3,
    "--env=A=\xE9", --labels=team=vision, --, --rate, 1e3, "a\rb"]
  digest: v1-69eb2f893aaf7a6efcb896dd4a41e4f8
  parts: name:7de1,image:a054,module:930d,args:a065,code:7269,env:4ecb,labels:9477,roles:df00
'kubeflow: shell':
  words: [submit, j, --backend=kubeflow, --image=i, --shell=true]
  digest: v1-6fc9387a1dec56f76e1e7b5f537a36ec
  parts: name:f242,image:a054,shell:18d1,roles:8314
'kubeflow: package':
  words: [submit, "Fit_1 \xE9", --backend=kubeflow, --image=i, --package-path=trainer, --module-name=trainer.task, --nodes=3,
    "--env=A=\xE9", --labels=team=vision, --, --rate, 1e3, "a\rb"]
  digest: v1-69eb2f893aaf7a6efcb896dd4a41e4f8
  parts: name:7de1,image:a054,module:930d,args:a065,code:7269,env:4ecb,labels:9477,roles:df00
'gke-tpu: shell':
  words: [submit, j, --backend=gke-tpu, --cloud=gke, --image=i, --shell=true]
  digest: v1-6fc9387a1dec56f76e1e7b5f537a36ec
  parts: name:f242,image:a054,shell:18d1,roles:8314
'gke-tpu: package':
  words: [submit, "Fit_1 \xE9", --backend=gke-tpu, --cloud=gke, --image=i, --package-path=trainer, --module-name=trainer.task,
    --nodes=3, "--env=A=\xE9", --labels=team=vision, --, --rate, 1e3, "a\rb"]
  digest: v1-69eb2f893aaf7a6efcb896dd4a41e4f8
  parts: name:7de1,image:a054,module:930d,args:a065,code:7269,env:4ecb,labels:9477,roles:df00
'ffdl: shell':
  words: [submit, j, --backend=ffdl, --image=i, '--job-dir=s3://results/out', '--storage-endpoint=http://s3.example',
    --shell=true]
  digest: v1-bd72bbf44d0431053b501e1222dce870
  parts: name:f242,image:a054,shell:18d1,jobDir:e021,roles:8314
'ffdl: package':
  words: [submit, "Fit_1 \xE9", --backend=ffdl, --image=i, '--job-dir=s3://results/out', '--storage-endpoint=http://s3.example',
    --package-path=trainer, --module-name=trainer.task, --nodes=3, "--env=A=\xE9", --labels=team=vision, --, --rate, 1e3,
    "a\rb"]
  digest: v1-5cd34883cbf1fdb5c65fda753665843a
  parts: name:7de1,image:a054,module:930d,args:a065,jobDir:e021,code:7269,env:4ecb,labels:9477,roles:df00
'batch-ai: shell':
  words: [submit, j, --backend=batch-ai, --subscription=sub, --resource-group=group, --workspace=space, --cluster=c, --image=i,
    '--staging-bucket=https://acct.file.core.windows.net/share/stage', --shell=true]
  digest: v1-d3cfa187f436aebead5b56a8ed4cf7d7
  parts: name:f242,image:a054,shell:18d1,stagingBucket:530a,roles:8314,--cluster:8799
'batch-ai: package':
  words: [submit, "Fit_1 \xE9", --backend=batch-ai, --subscription=sub, --resource-group=group, --workspace=space, --cluster=c,
    --image=i, '--staging-bucket=https://acct.file.core.windows.net/share/stage', --package-path=trainer, --module-name=trainer.task,
    --nodes=3, "--env=A=\xE9", --labels=team=vision, --, --rate, 1e3, "a\rb"]
  digest: v1-c032a0b32b62bfdce3a0be1d2d38b45b
  parts: name:7de1,image:a054,module:930d,args:a065,code:7269,stagingBucket:530a,env:4ecb,labels:9477,roles:df00,--cluster:8799
'vertex: shell':
  words: [submit, j, --backend=vertex, --project=p, --region=us-central1, --image=i, '--staging-bucket=gs://bucket', --shell=true]
  digest: v1-40a793f77c8bfa6d4baf3d31c5924557
  parts: null
'vertex: package':
  words: [submit, "Fit_1 \xE9", --backend=vertex, --project=p, --region=us-central1, --image=i, '--staging-bucket=gs://bucket',
    --package-path=trainer, --module-name=trainer.task, --nodes=3, "--env=A=\xE9", --labels=team=vision, --, --rate, 1e3,
    "a\rb"]
  digest: v1-617636e49de67588acea85d157f6cc19
  parts: null
'azure-ml: shell':
  words: [submit, j, --backend=azure-ml, --subscription=sub, --resource-group=group, --workspace=space, --image=i, --shell=true]
  digest: v1-6fc9387a1dec56f76e1e7b5f537a36ec
  parts: name:f242,image:a054,shell:18d1,roles:8314
'azure-ml: package':
  words: [submit, "Fit_1 \xE9", --backend=azure-ml, --subscription=sub, --resource-group=group, --workspace=space, --image=i,
    --package-path=trainer, --module-name=trainer.task, --nodes=3, "--env=A=\xE9", --labels=team=vision, --, --rate, 1e3,
    "a\rb"]
  digest: v1-69eb2f893aaf7a6efcb896dd4a41e4f8
  parts: name:7de1,image:a054,module:930d,args:a065,code:7269,env:4ecb,labels:9477,roles:df00
'kubernetes: entrypoint':
  words: [submit, j, --backend=kubernetes, --image=i]
  digest: v1-86d8fb908386647db56d5e53a5ffbe61
  parts: name:f242,image:a054,roles:8314
'kubernetes: command':
  words: [submit, j, --backend=kubernetes, --image=i, '--command=run,--fast']
  digest: v1-c3d0ce0d7470c191ef92a5139c7db0ee
  parts: name:f242,image:a054,command:0cee,roles:8314
'kubernetes: script':
  words: [submit, j, --backend=kubernetes, --image=i, --script=task.py]
  digest: v1-624b32c2cb5de4ff5350435dc59bface
  parts: name:f242,image:a054,script:b6b8,roles:8314,code:a614
'kubernetes: executable script':
  words: [submit, j, --backend=kubernetes, --image=i, --script=run.sh]
  digest: v1-ead55f0ff4ed64e2007be9594c90ed67
  parts: name:f242,image:a054,script:5b67,roles:8314,code:cd77
'kubernetes: package with setup.py':
  words: [submit, j, --backend=kubernetes, --image=i, --package-path=project/model, --module-name=model.main]
  digest: v1-ea6199de1308e3976f5af471263b303c
  parts: name:f242,image:a054,module:4bbf,code:4bc7,roles:8314
'kubernetes: source':
  words: [submit, j, --backend=kubernetes, --image=i, --source=source, '--command=python,main.py']
  digest: v1-b9812b617f6e9171a49a5ffc238953bc
  parts: name:f242,image:a054,command:e3a4,code:2f6f,roles:8314
'kubernetes: local packages':
  words: [submit, j, --backend=kubernetes, --image=i, '--packages=dist/a-1.0.tar.gz,dist/b-1.0-py3-none-any.whl', --module-name=a]
  digest: v1-e79991e07a26bb33abdf1451ef8fbb6c
  parts: name:f242,image:a054,module:ac8d,code:bad2,roles:8314
'kubernetes: stored package':
  words: [submit, j, --backend=kubernetes, --image=i, '--packages=gs://bucket/a-1.0.tar.gz', --module-name=a]
  digest: v1-fa19c4c8fe57231f31faa9166c3fbfab
  parts: name:f242,image:a054,module:ac8d,code:80e8,roles:8314
'kubernetes: requirements and setup':
  words: [submit, j, --backend=kubernetes, --image=i, --script=task.py, --requirements=requirements.txt, --setup=echo
      "a"]
  digest: v1-aef6a3869a8eb9214254dfde0f6ac6e3
  parts: name:f242,image:a054,script:b6b8,code:15a6,roles:8314
'kubernetes: file':
  words: [submit, j, --backend=kubernetes, --image=i, --shell=true, --file=pipeline.config]
  digest: v1-7552bcaaaef3676ddc4b9dc93df2beb6
  parts: name:f242,image:a054,shell:18d1,code:d839,roles:8314
'kubernetes: rewritten file':
  words: [submit, j, --backend=kubernetes, --image=i, --shell=true, '--file=pipeline.config=gs://bucket/p.config', '--map=gs://bucket=pvc://data']
  digest: v1-a46da0730409bdad8c8052fb8f101579
  parts: name:f242,image:a054,shell:18d1,code:74fd,roles:8314,map:966e
'kubernetes: staged code':
  words: [submit, j, --backend=kubernetes, --image=i, --package-path=trainer, --module-name=trainer.task, --inline-code-limit=1Ki,
    '--staging-bucket=gs://bucket/stage']
  digest: v1-5f0f62d2ccac91538891d6ca677e31f2
  parts: name:f242,image:a054,module:930d,code:7269,stagingBucket:c0fa,roles:8314
'kubernetes: job dir':
  words: [submit, j, --backend=kubernetes, --image=i, --package-path=trainer, --module-name=trainer.task, '--job-dir=gs://bucket/out',
    --no-pass-job-dir]
  digest: v1-f4adce68d2a6eea7f2f64d067063e3c9
  parts: name:f242,image:a054,module:930d,jobDir:f1e2,passJobDir:fcbc,code:7269,roles:8314
'kubernetes: mounts':
  words: [submit, j, --backend=kubernetes, --image=i, '--mount=source=pvc://claim/in,path=/in,read-only=true', '--mount=source=nfs://10.0.0.2/x,path=/nfs',
    '--mount=source=gs://bucket,path=/gcs', '--mount=source=https://acct.file.core.windows.net/share,path=/share,secret=key']
  digest: v1-b229d1b7452c9311ec971c3325ce5880
  parts: name:f242,image:a054,roles:8314,mounts:3a68
'kubernetes: map and scratch':
  words: [submit, j, --backend=kubernetes, --image=i, '--map=gs://bucket=https://acct.blob.core.windows.net/container',
    --storage-secret=key, '--scratch=size=1.5Gi,path=/s']
  digest: v1-5f5c31e81f90bc916eacdd012a8c6934
  parts: name:f242,image:a054,roles:8314,map:141f,storageSecret:c0c1,scratch:edae
'kubernetes: secrets':
  words: [submit, j, --backend=kubernetes, --image=i, --secret=TOKEN, --secret=OTHER=store/key]
  digest: v1-208d9fa09aa9bcc813cf4f5f43502512
  parts: name:f242,image:a054,secrets:feb6,roles:8314
'kubernetes: variables':
  words: [submit, j, --backend=kubernetes, --image=i, --env-file=job.env, --env=Z=1, --env=a=, '--labels=b=2,a=']
  digest: v1-d1b4b9170523fc1f8e4464e50d51a5a0
  parts: name:f242,image:a054,env:f3da,labels:ee03,roles:8314
'kubernetes: sizes':
  words: [submit, j, --backend=kubernetes, --image=i, --nodes=4, --no-chief, --cpu=0.25, --memory=1500M, '--gpu=v100:2']
  digest: v1-3a5be36b106a8a13bb09c530ceb8abec
  parts: name:f242,image:a054,roles:d1e3
'kubernetes: retired GPU':
  words: [submit, j, --backend=kubernetes, --image=i, '--gpu=k80:1']
  digest: v1-09cd134eedcd5d33385bbf20c32aa419
  parts: name:f242,image:a054,roles:8e75
'kubernetes: policy':
  words: [submit, j, --backend=kubernetes, --image=i, --spot, --max-restarts=2, --max-run-time=90m, --grace-period=0,
    --ttl=7d, --success=all, --queue=q]
  digest: v1-69061709adbad497051bffa9f9ec5b4e
  parts: name:f242,image:a054,roles:8314,spot:b5be,maxRestarts:d473,maxRunTime:c8c8,gracePeriod:5a6b,ttl:e02f,success:5cf7,queue:90ed
'kubernetes: pytorch':
  words: [submit, j, --backend=kubernetes, --image=i, --package-path=trainer, --module-name=trainer.task, --framework=pytorch,
    --nodes=2, --nproc-per-node=4]
  digest: v1-9cdf1025de437285dbfbd1ae3b713dab
  parts: name:f242,framework:81f5,image:a054,module:930d,nprocPerNode:4b22,code:7269,roles:f86f
'kubernetes: jax':
  words: [submit, j, --backend=kubernetes, --image=i, --shell=true, --framework=jax, --nodes=2]
  digest: v1-e2bc3d67772fa2a797b0db55bd588e35
  parts: name:f242,framework:6796,image:a054,shell:18d1,roles:f86f
'kubernetes: xgboost':
  words: [submit, j, --backend=kubernetes, --image=i, --shell=true, --framework=xgboost, --nodes=2]
  digest: v1-989d449253b7ec423f45b91a8ccf052c
  parts: name:f242,framework:b65a,image:a054,shell:18d1,roles:f86f
'kubernetes: no framework':
  words: [submit, j, --backend=kubernetes, --image=i, --shell=true, --framework=none]
  digest: v1-6fc9387a1dec56f76e1e7b5f537a36ec
  parts: name:f242,image:a054,shell:18d1,roles:8314
'kubernetes: roles':
  words: [submit, j, --backend=kubernetes, --image=i, --config=roles.yaml]
  digest: v1-b04329bed4e821d87cc008d9bfd2345c
  parts: name:f242,image:a054,command:0cee,args:07b1,roles:9c17,code:a614
'kubernetes: identifying settings':
  words: [submit, j, --backend=kubernetes, --image=i, --k8s-service-account=sa, --image-pull-secret=b, --image-pull-secret=a,
    --node-selector=z=1, --node-selector=a=2, --vm-size=Standard_D4s_v3, --azure-client-id=id]
  digest: v1-d5d362238c9e58477e17ad676d1d3b15
  parts: name:f242,image:a054,roles:8314,--azure-client-id:2d53,--image-pull-secret:2a87,--k8s-service-account:cf30,--node-selector:a680,--vm-size:4278
'kubernetes: other settings':
  words: [submit, j, --backend=kubernetes, --image=i, --namespace=n, --context=c, --cloud=aks, --workload=jobset]
  digest: v1-86d8fb908386647db56d5e53a5ffbe61
  parts: name:f242,image:a054,roles:8314
'kubernetes: overlay.yaml':
  words: [submit, j, --backend=kubernetes, --image=i, --overlay=overlay.yaml]
  digest: v1-66c78ce5d3afe1617371e6915dc24412
  parts: name:f242,image:a054,roles:8314,overlay:ba6e
'kubernetes: numbers.yaml':
  words: [submit, j, --backend=kubernetes, --image=i, --overlay=numbers.yaml]
  digest: v1-cbc0c3347550130f24d7696044cc2d87
  parts: name:f242,image:a054,roles:8314,overlay:93cf
'kubernetes: not-numbers.yaml':
  words: [submit, j, --backend=kubernetes, --image=i, --overlay=not-numbers.yaml]
  digest: v1-8f6539cf624d07d35da81b6d83359e0a
  parts: name:f242,image:a054,roles:8314,overlay:2152
'kubernetes: constants.yaml':
  words: [submit, j, --backend=kubernetes, --image=i, --overlay=constants.yaml]
  digest: v1-43b74f3d283aa7f0e8746fc479f63003
  parts: name:f242,image:a054,roles:8314,overlay:96fb
'kubernetes: order.yaml':
  words: [submit, j, --backend=kubernetes, --image=i, --overlay=order.yaml]
  digest: v1-834ce83b7aef9441e1478aa4748641a4
  parts: name:f242,image:a054,roles:8314,overlay:95ef
'kubernetes: anchors.yaml':
  words: [submit, j, --backend=kubernetes, --image=i, --overlay=anchors.yaml]
  digest: v1-faa06be629bf844d65039d4963ff4dcb
  parts: name:f242,image:a054,roles:8314,overlay:f26d
'kubernetes: blocks.yaml':
  words: [submit, j, --backend=kubernetes, --image=i, --overlay=blocks.yaml]
  digest: v1-9bd6313818e90870c1feb0c90e0f0281
  parts: name:f242,image:a054,roles:8314,overlay:3458
'kubernetes: escapes.yaml':
  words: [submit, j, --backend=kubernetes, --image=i, --overlay=escapes.yaml]
  digest: v1-4bd5247de5acd5b7ba6c3a05add60036
  parts: name:f242,image:a054,roles:8314,overlay:5fc3
'kubernetes: overlay.json':
  words: [submit, j, --backend=kubernetes, --image=i, --overlay=overlay.json]
  digest: v1-416d8449c0dd3e0992830378859f3f2b
  parts: name:f242,image:a054,roles:8314,overlay:5497
'local: identifying settings':
  words: [submit, j, --backend=local, --shell=true, --python=/bin/sh, --work-dir=/]
  digest: v1-f566c071067cf97060349d7d9d63f4fd
  parts: name:f242,shell:18d1,roles:8314,--python:ea01,--work-dir:df7e
'local: mount and secret':
  words: [submit, j, --backend=local, --shell=true, '--mount=source=/usr,path=/data', --secret=TOKEN, --job-dir=out]
  digest: v1-775323a6b87fe12c406a7fbb6d684fde
  parts: name:f242,shell:18d1,jobDir:1f30,secrets:8978,roles:8314,mounts:8569
'kubeflow: TrainJob':
  words: [submit, j, --backend=kubeflow, --image=i, --shell=true, --framework=pytorch, --kubeflow-api=v2, --trainer-runtime=TrainingRuntime/r]
  digest: v1-fe5fdb8f7aa99b57c16b52b7e2a7b8e6
  parts: name:f242,framework:81f5,image:a054,shell:18d1,roles:8314,--trainer-runtime:b78b
'gke-tpu: slices':
  words: [submit, j, --backend=gke-tpu, --cloud=gke, --image=i, --shell=true, --tpu=v6e-16, --num-slices=2, --reservation=p/r,
    --placement-policy=p]
  digest: v1-521e0e7cdb09e3b1aac1df9b416fed42
  parts: name:f242,image:a054,shell:18d1,roles:1aff,tpu:d6f2,--placement-policy:1fb6,--reservation:8b7f
'gke-tpu: shape':
  words: [submit, j, --backend=gke-tpu, --cloud=gke, --image=i, --shell=true, --tpu=v5litepod-8, --tpu-topology=2x4, --tpu-chips-per-host=4,
    --flex-start]
  digest: v1-704b6ff75677d1f7f3a0f02f363d700a
  parts: name:f242,image:a054,shell:18d1,roles:f86f,tpu:9348,google:5f61
'gke-tpu: node':
  words: [submit, j, --backend=gke-tpu, --cloud=gke, --image=i, --tpu=v3-8, --tpu-api=node, --tpu-tf-version=2.10]
  digest: v1-f800411ae95faf745919c5151752d024
  parts: name:f242,image:a054,roles:8314,tpu:714d,--tpu-api:0f61
'ffdl: overlay and mount':
  words: [submit, j, --backend=ffdl, --image=i, '--job-dir=s3://results/out', '--storage-endpoint=http://s3.example',
    --shell=true, --overlay=numbers.yaml, '--mount=source=s3://data,path=/data']
  digest: v1-90f81fbdf048321f36ebe685cfe6a138
  parts: name:f242,image:a054,shell:18d1,jobDir:e021,roles:8314,mounts:4cc8,overlay:93cf
'batch-ai: 2017 API':
  words: [submit, j, --backend=batch-ai, --subscription=sub, --resource-group=group, --workspace=space, --cluster=c, --image=i,
    '--staging-bucket=https://acct.file.core.windows.net/share/stage', --shell=true, --api-version=2017-09-01-preview,
    --region=eastus, '--cluster-mount=https://acct.file.core.windows.net/share=s']
  digest: v1-56ed2f42fd70ec9ea86b53b6bcaad987
  parts: name:f242,image:a054,shell:18d1,stagingBucket:530a,roles:8314,region:57ac,--cluster:8799
'batch-ai: secret and size':
  words: [submit, j, --backend=batch-ai, --subscription=sub, --resource-group=group, --workspace=space, --cluster=c, --image=i,
    '--staging-bucket=https://acct.file.core.windows.net/share/stage', --shell=true, --secret=TOKEN, --vm-size=Standard_NC6,
    --overlay=numbers.yaml]
  digest: v1-5be3c53ff6642f2c232f33533e7dabd1
  parts: name:f242,image:a054,shell:18d1,stagingBucket:530a,secrets:8978,roles:8314,overlay:93cf,--cluster:8799,--vm-size:03dc
'vertex: Google''s settings':
  words: [submit, j, --backend=vertex, --project=p, --region=us-central1, --image=i, '--staging-bucket=gs://bucket', --config=google.yaml]
  digest: v1-548f930a3c7362cdb609c9a617d5b9db
  parts: null
'vertex: overlay':
  words: [submit, j, --backend=vertex, --project=p, --region=us-central1, --image=i, '--staging-bucket=gs://bucket', --overlay=numbers.yaml]
  digest: v1-38956bc129db9dcadf5da992db11e0c0
  parts: null
'azure-ml: cluster and mount':
  words: [submit, j, --backend=azure-ml, --subscription=sub, --resource-group=group, --workspace=space, --image=i, --shell=true,
    --cluster=c, '--mount=source=https://acct.blob.core.windows.net/container,path=/data', --overlay=numbers.yaml]
  digest: v1-de974252ea3399c8c98f35b864b8fa8b
  parts: name:f242,image:a054,shell:18d1,roles:8314,mounts:4b92,overlay:93cf,--cluster:8799
'ai-platform: tier, on kubernetes':
  words: [ai-platform, jobs, submit, training, od_01, --package-path=trainer, --module-name=trainer.task, --runtime-version=1.15,
    --scale-tier=standard-1, '--job-dir=gs://b/j', --backend=kubernetes]
  digest: v1-950be35d6e6827ed6a5a5ad45e8773d1
  parts: name:c3f3,framework:c47f,image:1539,runtimeVersion:1a84,module:930d,jobDir:da0e,tfMaster:b5be,code:7269,roles:dabe
'ai-platform: tier, on vertex':
  words: [ai-platform, jobs, submit, training, od_01, --package-path=trainer, --module-name=trainer.task, --runtime-version=1.15,
    --scale-tier=standard-1, '--job-dir=gs://b/j', --backend=vertex, --project=p, --region=us-central1]
  digest: v1-89660c6b4ad759dadd2d72b1d653693b
  parts: null
'ai-platform: config, on kubernetes':
  words: [ai-platform, jobs, submit, training, od_01, --package-path=trainer, --module-name=trainer.task, --config=ai-platform.yaml,
    '--job-dir=gs://b/j', --backend=kubernetes]
  digest: v1-6a1259320126f98a17249b2d56428fab
  parts: name:c3f3,framework:c47f,image:ed21,runtimeVersion:31d9,pythonVersion:1c7c,module:930d,jobDir:da0e,code:7269,labels:9477,roles:89b0,maxRunTime:4b46
'ai-platform: config, on vertex':
  words: [ai-platform, jobs, submit, training, od_01, --package-path=trainer, --module-name=trainer.task, --config=ai-platform.yaml,
    '--job-dir=gs://b/j', --backend=vertex, --project=p, --region=us-central1]
  digest: v1-f9e8a58d45a19cdcf0700f4888049e82
  parts: null
'ai-platform: containers, on kubernetes':
  words: [ai-platform, jobs, submit, training, od_01, --scale-tier=custom, --master-image-uri=m, --master-machine-type=n1-standard-8,
    '--master-accelerator=count=1,type=nvidia-tesla-t4', --worker-count=2, --worker-image-uri=w, --worker-machine-type=n1-highmem-8,
    --use-chief-in-tf-config=true, --backend=kubernetes]
  digest: v1-4ecbdea9a65f58e37ed7548c47b928a9
  parts: name:c3f3,image:1d57,roles:82b9
'ai-platform: containers, on vertex':
  words: [ai-platform, jobs, submit, training, od_01, --scale-tier=custom, --master-image-uri=m, --master-machine-type=n1-standard-8,
    '--master-accelerator=count=1,type=nvidia-tesla-t4', --worker-count=2, --worker-image-uri=w, --worker-machine-type=n1-highmem-8,
    --use-chief-in-tf-config=true, --backend=vertex, --project=p, --region=us-central1]
  digest: v1-07fe49943c98d329874d9aa978ce0367
  parts: null
'custom-jobs: config, on kubernetes':
  words: [ai, custom-jobs, create, --display-name=My job, --region=us-central1, --config=vertex.yaml, --backend=kubernetes]
  digest: v1-ef47bffd0dca32e356d6cafb46386529
  parts: name:33c4,image:a054,command:0a7e,args:0eb5,jobDir:f1e2,passJobDir:fcbc,vertexOutputVariables:b5be,roles:eefc,spot:b5be,maxRunTime:e93a,region:2fd2
'custom-jobs: config, on vertex':
  words: [ai, custom-jobs, create, --display-name=My job, --region=us-central1, --config=vertex.yaml, --backend=vertex,
    --project=p, --region=us-central1]
  digest: v1-ef47bffd0dca32e356d6cafb46386529
  parts: null
'custom-jobs: pools, on kubernetes':
  words: [ai, custom-jobs, create, --display-name=My job, --region=us-central1, '--worker-pool-spec=machine-type=n1-standard-4,container-image-uri=i',
    '--worker-pool-spec=machine-type=n1-standard-8,replica-count=2,container-image-uri=i', --command=run, '--args=a,b',
    --backend=kubernetes]
  digest: v1-1f591cd822a353a75d68f141d71870c8
  parts: name:33c4,image:a054,command:0a7e,args:0473,roles:bbee,region:2fd2
'custom-jobs: pools, on vertex':
  words: [ai, custom-jobs, create, --display-name=My job, --region=us-central1, '--worker-pool-spec=machine-type=n1-standard-4,container-image-uri=i',
    '--worker-pool-spec=machine-type=n1-standard-8,replica-count=2,container-image-uri=i', --command=run, '--args=a,b',
    --backend=vertex, --project=p, --region=us-central1]
  digest: v1-1f591cd822a353a75d68f141d71870c8
  parts: null
'custom-jobs: Python package, on kubernetes':
  words: [ai, custom-jobs, create, --display-name=My job, --region=us-central1, '--python-package-uris=gs://bucket/a.tar.gz',
    '--worker-pool-spec=machine-type=n1-standard-4,executor-image-uri=e,python-module=a.task', --backend=kubernetes]
  digest: v1-1fcc9fccb431e31e07b0d3b950dfe58c
  parts: name:33c4,image:8c86,executorImage:b5be,module:5476,code:b9ed,roles:4f82,region:2fd2
'custom-jobs: Python package, on vertex':
  words: [ai, custom-jobs, create, --display-name=My job, --region=us-central1, '--python-package-uris=gs://bucket/a.tar.gz',
    '--worker-pool-spec=machine-type=n1-standard-4,executor-image-uri=e,python-module=a.task', --backend=vertex, --project=p,
    --region=us-central1]
  digest: v1-1fcc9fccb431e31e07b0d3b950dfe58c
  parts: null
'custom-jobs: local code, on kubernetes':
  words: [ai, custom-jobs, create, --display-name=My job, --region=us-central1, '--staging-bucket=gs://bucket', '--worker-pool-spec=machine-type=n1-standard-4,executor-image-uri=e,local-package-path=source,script=main.py',
    --backend=kubernetes]
  digest: v1-b7b43ef52c6365f7edba3a8e0967f223
  parts: name:33c4,image:8c86,script:7c02,code:2f6f,stagingBucket:0b43,roles:4f82,region:2fd2
'custom-jobs: local code, on vertex':
  words: [ai, custom-jobs, create, --display-name=My job, --region=us-central1, '--staging-bucket=gs://bucket', '--worker-pool-spec=machine-type=n1-standard-4,executor-image-uri=e,local-package-path=source,script=main.py',
    --backend=vertex, --project=p, --region=us-central1]
  digest: v1-b7b43ef52c6365f7edba3a8e0967f223
  parts: null
'text: quotes and slashes':
  words: [submit, j, --backend=kubernetes, --image=i, --, '"', '''', \, /, \u0041, </a>&]
  digest: v1-32c74618e2f7eb9abfaf37c449ddaa23
  parts: name:f242,image:a054,args:491d,roles:8314
'text: empty and blank':
  words: [submit, j, --backend=kubernetes, --image=i, --, '', ' ', 'a  b ']
  digest: v1-f6873aaa335fa345b4f3b31b754cf03b
  parts: name:f242,image:a054,args:f7ce,roles:8314
'text: looks like a number or constant':
  words: [submit, j, --backend=kubernetes, --image=i, --, '2.10', 1e3, '0644', 'true', 'null']
  digest: v1-c6a80f373fd4b59b70828610e2871923
  parts: name:f242,image:a054,args:8767,roles:8314
'text: newline and tab':
  words: [submit, j, --backend=kubernetes, --image=i, --, "a\nb", "a\tb"]
  digest: v1-661932b7ca5a78419d27ec77dd94a301
  parts: name:f242,image:a054,args:1948,roles:8314
'text: carriage return':
  words: [submit, j, --backend=kubernetes, --image=i, --, "a\rb", "a\r\n"]
  digest: v1-a8400c6b75912cec8ebd2214e98b95cd
  parts: name:f242,image:a054,args:841d,roles:8314
'text: backspace':
  words: [submit, j, --backend=kubernetes, --image=i, --, "a\bb"]
  digest: v1-845314689be0f388bbd9ca99e91a78ce
  parts: name:f242,image:a054,args:340e,roles:8314
'text: form feed':
  words: [submit, j, --backend=kubernetes, --image=i, --, "a\fb"]
  digest: v1-1eddc84cb31557a78de2f14315673bb7
  parts: name:f242,image:a054,args:5020,roles:8314
'text: every C0 control':
  words: [submit, j, --backend=kubernetes, --image=i, --, "\x01\x02\x03\x04\x05\x06\a\b\t\n\v\f\r\x0E\x0F\x10\x11\x12\x13\
      \x14\x15\x16\x17\x18\x19\x1A\e\x1C\x1D\x1E\x1F"]
  digest: v1-8453e2ad12a7fe807e93512a387d5d96
  parts: name:f242,image:a054,args:1f5c,roles:8314
'text: DEL':
  words: [submit, j, --backend=kubernetes, --image=i, --, "a\x7Fb"]
  digest: v1-6ed6b82fdb15ecd0ccaf1774b8439ede
  parts: name:f242,image:a054,args:46ee,roles:8314
'text: U+0085':
  words: [submit, j, --backend=kubernetes, --image=i, --, "a\Nb"]
  digest: v1-ebd9b71659ecfbd3167cc7f12177c8dc
  parts: name:f242,image:a054,args:8d5b,roles:8314
'text: every C1 control':
  words: [submit, j, --backend=kubernetes, --image=i, --, "\x80\x81\x82\x83\x84\N\x86\x87\x88\x89\x8A\x8B\x8C\x8D\x8E\x8F\
      \x90\x91\x92\x93\x94\x95\x96\x97\x98\x99\x9A\x9B\x9C\x9D\x9E\x9F"]
  digest: v1-1077094ddb98655b8659e9e29e8a8221
  parts: name:f242,image:a054,args:a6da,roles:8314
'text: no-break space and soft hyphen':
  words: [submit, j, --backend=kubernetes, --image=i, --, "a\_\xADb"]
  digest: v1-95bd1b323fdb952712989e1a3c9220cb
  parts: name:f242,image:a054,args:0da4,roles:8314
'text: line and paragraph separators':
  words: [submit, j, --backend=kubernetes, --image=i, --, "a\Lb\Pc"]
  digest: v1-8794055c3a67b2e9ad7d3a2096f9f29f
  parts: name:f242,image:a054,args:ccd4,roles:8314
'text: U+FEFF':
  words: [submit, j, --backend=kubernetes, --image=i, --, "\uFEFFa", "a\uFEFF"]
  digest: v1-6f9b7a45254071d116f80a0c20c300a2
  parts: name:f242,image:a054,args:2bf6,roles:8314
'text: noncharacters':
  words: [submit, j, --backend=kubernetes, --image=i, --, "\uFFFE\uFFFF", "\uFDD0\U0001FFFE\U0010FFFF"]
  digest: v1-beb70101c72c8def7506eb13f48620a6
  parts: name:f242,image:a054,args:8691,roles:8314
'text: replacement character':
  words: [submit, j, --backend=kubernetes, --image=i, --, "\uFFFD"]
  digest: v1-0d9c6d393fd1236f5ed25f062c97efdc
  parts: name:f242,image:a054,args:c1c3,roles:8314
'text: bidi embeddings and overrides':
  words: [submit, j, --backend=kubernetes, --image=i, --, "\u202A\u202B\u202C\u202D\u202E"]
  digest: v1-9e3428db93e5605b8c5b4b1e5ada035b
  parts: name:f242,image:a054,args:be33,roles:8314
'text: bidi isolates':
  words: [submit, j, --backend=kubernetes, --image=i, --, "\u2066\u2067\u2068\u2069"]
  digest: v1-aa85fd910b59d1a4e71ce351b502b7fc
  parts: name:f242,image:a054,args:96fa,roles:8314
'text: bidi marks and zero widths':
  words: [submit, j, --backend=kubernetes, --image=i, --, "\u200E\u200F\u061C\u200B\u200D\u2060"]
  digest: v1-f63557784f663683fec62863a9720aeb
  parts: name:f242,image:a054,args:8d8a,roles:8314
'text: neighbours of escaped characters':
  words: [submit, j, --backend=kubernetes, --image=i, --, "~\u2027\u202F\u2065\u206A\uFEFE\uFF00\uFFFC"]
  digest: v1-3adb85f4a7ceb4f2bf0be4777d59693a
  parts: name:f242,image:a054,args:d0fe,roles:8314
'text: limits of each UTF-8 length':
  words: [submit, j, --backend=kubernetes, --image=i, --, "\u07FF\u0800\uD7FF\uE000\U00010000"]
  digest: v1-ff90bb89995e36d5aca1160982eae9bd
  parts: name:f242,image:a054,args:9c2d,roles:8314
'text: non-ASCII':
  words: [submit, j, --backend=kubernetes, --image=i, --, "caf\xE9", "cafe\u0301", "\u8A13\u7DF4", "\u2603", "\U0001F600"]
  digest: v1-403be0cc3b619de4db3d66435e769334
  parts: name:f242,image:a054,args:ff42,roles:8314
'text: all of it in --env':
  words: [submit, j, --backend=kubernetes, --image=i, "--env=A=x\"'\\/\\u0041</a>& a  b 2.101e30644truenulla\nba\tba\r\
      ba\r\na\bba\fb\x01\x02\x03\x04\x05\x06\a\b\t\n\v\f\r\x0E\x0F\x10\x11\x12\x13\x14\x15\x16\x17\x18\x19\x1A\e\x1C\x1D\
      \x1E\x1Fa\x7Fba\Nb\x80\x81\x82\x83\x84\N\x86\x87\x88\x89\x8A\x8B\x8C\x8D\x8E\x8F\x90\x91\x92\x93\x94\x95\x96\x97\
      \x98\x99\x9A\x9B\x9C\x9D\x9E\x9Fa\_\xADba\Lb\Pc\uFEFFaa\uFEFF\uFFFE\uFFFF\uFDD0\U0001FFFE\U0010FFFF\uFFFD\u202A\u202B\
      \u202C\u202D\u202E\u2066\u2067\u2068\u2069\u200E\u200F\u061C\u200B\u200D\u2060~\u2027\u202F\u2065\u206A\uFEFE\uFF00\
      \uFFFC\u07FF\u0800\uD7FF\uE000\U00010000caf\xE9cafe\u0301\u8A13\u7DF4\u2603\U0001F600"]
  digest: v1-a41ad0b316554aa7578ac12831959624
  parts: name:f242,image:a054,env:211a,roles:8314
'text: all of it in --shell':
  words: [submit, j, --backend=kubernetes, --image=i, "--shell=x\"'\\/\\u0041</a>& a  b 2.101e30644truenulla\nba\tba\r\
      ba\r\na\bba\fb\x01\x02\x03\x04\x05\x06\a\b\t\n\v\f\r\x0E\x0F\x10\x11\x12\x13\x14\x15\x16\x17\x18\x19\x1A\e\x1C\x1D\
      \x1E\x1Fa\x7Fba\Nb\x80\x81\x82\x83\x84\N\x86\x87\x88\x89\x8A\x8B\x8C\x8D\x8E\x8F\x90\x91\x92\x93\x94\x95\x96\x97\
      \x98\x99\x9A\x9B\x9C\x9D\x9E\x9Fa\_\xADba\Lb\Pc\uFEFFaa\uFEFF\uFFFE\uFFFF\uFDD0\U0001FFFE\U0010FFFF\uFFFD\u202A\u202B\
      \u202C\u202D\u202E\u2066\u2067\u2068\u2069\u200E\u200F\u061C\u200B\u200D\u2060~\u2027\u202F\u2065\u206A\uFEFE\uFF00\
      \uFFFC\u07FF\u0800\uD7FF\uE000\U00010000caf\xE9cafe\u0301\u8A13\u7DF4\u2603\U0001F600"]
  digest: v1-c3132ef4adf3e7bf4a0b193c639e8b6a
  parts: name:f242,image:a054,shell:ca1c,roles:8314
