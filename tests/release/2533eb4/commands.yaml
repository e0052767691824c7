prefixes: [alpha, beta]
flags:
  target: {shape: value, example: laptop}
  backend: {shape: value, example: local}
  flags-file: {shape: value, example: flags.yaml}
  region: {shape: value, example: x}
  config: {shape: value, example: roles.yaml}
  module-name: {shape: value, example: trainer.task}
  script: {shape: value, example: task.py}
  command: {shape: value, example: x}
  shell: {shape: value, example: x}
  image: {shape: value, example: x}
  framework:
    shape: value
    choices: [tensorflow, pytorch, jax, xgboost, none]
  nproc-per-node: {shape: value, example: '2'}
  package-path: {shape: value, example: trainer}
  packages: {shape: value, example: 'dist/a-1.0.tar.gz,dist/b-1.0-py3-none-any.whl'}
  source: {shape: value, example: source}
  requirements: {shape: value, example: requirements.txt}
  setup: {shape: value, example: x}
  file: {shape: value, example: pipeline.config}
  staging-bucket: {shape: value, example: 'gs://bucket/folder'}
  nodes: {shape: value, example: '2'}
  chief: {shape: toggle}
  cpu: {shape: value, example: '2'}
  memory: {shape: value, example: 1Mi}
  gpu: {shape: value, example: 't4:2'}
  tpu: {shape: value, example: v5litepod-8}
  tpu-topology: {shape: value, example: 2x4}
  tpu-chips-per-host: {shape: value, example: '4'}
  num-slices: {shape: value, example: '2'}
  job-dir: {shape: value, example: 'gs://bucket/folder'}
  pass-job-dir: {shape: toggle}
  mount: {shape: value, example: 'source=gs://bucket,path=/data'}
  map: {shape: value, example: 'gs://a=gs://b'}
  storage-secret: {shape: value, example: x}
  scratch: {shape: value, example: 'size=1Gi,path=/scratch'}
  env-file: {shape: value, example: job.env}
  env: {shape: value, example: A=b}
  secret: {shape: value, example: TOKEN}
  labels: {shape: value, example: 'a=b,c=d'}
  flex-start: {shape: toggle}
  spot: {shape: toggle}
  max-restarts: {shape: value, example: '2'}
  max-run-time: {shape: value, example: 1h}
  grace-period: {shape: value, example: 1h}
  success:
    shape: value
    choices: [chief, all]
  queue: {shape: value, example: x}
  ttl: {shape: value, example: 1h}
  overlay: {shape: value, example: overlay.yaml}
  runtime-version: {shape: value, example: '2.11'}
  python-version: {shape: value, example: '3.7'}
  scale-tier:
    shape: value
    choices: [basic, standard-1, premium-1, basic-gpu, basic-tpu, custom]
  master-machine-type: {shape: value, example: n1-standard-4}
  master-accelerator: {shape: value, example: 'count=1,type=nvidia-tesla-t4'}
  master-image-uri: {shape: value, example: x}
  worker-count: {shape: value, example: '2'}
  worker-machine-type: {shape: value, example: n1-standard-4}
  worker-accelerator: {shape: value, example: 'count=1,type=nvidia-tesla-t4'}
  worker-image-uri: {shape: value, example: x}
  parameter-server-count: {shape: value, example: '2'}
  parameter-server-machine-type: {shape: value, example: n1-standard-4}
  parameter-server-accelerator: {shape: value, example: 'count=1,type=nvidia-tesla-t4'}
  parameter-server-image-uri: {shape: value, example: x}
  evaluator-count: {shape: value, example: '2'}
  use-chief-in-tf-config: {shape: value, example: 'true'}
  tpu-tf-version: {shape: value, example: '2.11'}
  display-name: {shape: value, example: x}
  worker-pool-spec: {shape: value, example: 'machine-type=n1-standard-4,container-image-uri=i'}
  python-package-uris: {shape: value, example: 'gs://bucket/a.tar.gz'}
  args: {shape: value, example: x}
  service-account: {shape: value, example: jobs@project.example}
  network: {shape: value, example: x}
  persistent-resource-id: {shape: value, example: x}
  enable-web-access: {shape: toggle}
  enable-dashboard-access: {shape: toggle}
  kms-key: {shape: value, example: key}
  kms-keyring: {shape: value, example: ring}
  kms-location: {shape: value, example: us}
  kms-project: {shape: value, example: x}
  distributed: {shape: toggle}
  wait: {shape: toggle}
  stream-logs: {shape: toggle}
  async: {shape: toggle}
  if-exists:
    shape: value
    choices: [attach, retry, replace]
  dry-run:
    shape: optional value
    choices: [client, server, spec, files]
  strict: {shape: toggle}
  show-secrets: {shape: toggle}
  timeout: {shape: value, example: 1h}
  start-timeout: {shape: value, example: 1h}
  cancel-on-exit: {shape: toggle}
  follow: {shape: toggle, short: f}
  replica: {shape: value, example: chief}
  task-name: {shape: value, example: master-replica-0}
  tail: {shape: value, example: '2'}
  since: {shape: value, example: 10m}
  timestamps: {shape: toggle}
  prefix: {shape: toggle}
  filter: {shape: value, example: state=RUNNING}
  limit: {shape: value, example: '2'}
  sort-by: {shape: value, example: name}
  ignore-missing: {shape: toggle}
  recursive: {shape: toggle, short: r}
  python: {shape: value, example: python3}
  start-port: {shape: value, example: '23000'}
  work-dir: {shape: value, example: .}
  kubeconfig: {shape: value, example: x}
  context: {shape: value, example: x}
  namespace: {shape: value, short: n, example: x}
  k8s-service-account: {shape: value, example: x}
  image-pull-secret: {shape: value, example: x}
  cloud:
    shape: value
    choices: [aks, gke, eks, none]
  node-selector: {shape: value, example: a=b}
  vm-size: {shape: value, example: 1Mi}
  inline-code-limit: {shape: value, example: 1Mi}
  copy-storage-key: {shape: toggle}
  azure-client-id: {shape: value, example: x}
  new-share: {shape: value, example: x}
  workload:
    shape: value
    choices: [job, jobset]
  kubeflow-api:
    shape: value
    choices: [v1, v2]
  trainer-release:
    shape: value
    choices: ['2.3', '2.2', '2.1', '2.0']
  trainer-runtime: {shape: value, example: x}
  tpu-api:
    shape: value
    choices: [slice, node]
  reservation: {shape: value, example: x}
  placement-policy: {shape: value, example: x}
  ffdl-url: {shape: value, example: x}
  ffdl-user: {shape: value, example: x}
  storage-endpoint: {shape: value, example: x}
  subscription: {shape: value, example: x}
  resource-group: {shape: value, example: x}
  workspace: {shape: value, example: x}
  experiment: {shape: value, example: x}
  cluster: {shape: value, example: x}
  arm-endpoint: {shape: value, example: x}
  api-version:
    shape: value
    choices: ['2018-05-01', 2017-09-01-preview]
  cluster-mount: {shape: value, example: x}
  create-cluster: {shape: toggle}
  min-nodes: {shape: value, example: '2'}
  max-nodes: {shape: value, example: '2'}
  vm-image:
    shape: value
    choices: [UbuntuLTS, UbuntuDSVM]
  admin-user: {shape: value, example: x}
  ssh-key: {shape: value, example: x}
  project: {shape: value, example: x}
  datastore: {shape: value, example: x}
  trace-token: {shape: value, example: x}
  instance-metadata: {shape: toggle}
  account: {shape: value, example: x}
  access-token-file: {shape: value, example: x}
  impersonate-service-account: {shape: value, example: x}
  configuration: {shape: value, example: x}
  billing-project: {shape: value, example: x}
  format: {shape: value, short: o, example: json}
  verbosity:
    shape: value
    choices: [debug, info, warning, error, critical, none]
  help: {shape: toggle, short: h}
  version: {shape: toggle}
  quiet: {shape: toggle, short: q}
  log-http: {shape: toggle}
  user-output-enabled: {shape: toggle}
  summarize: {shape: toggle}
  flatten: {shape: value, example: x}
  page-size: {shape: value, example: '2'}
  polling-interval: {shape: value, example: '5'}
  allow-multiline-logs: {shape: toggle}
commands:
  submit:
    lines: &id009
    - --version
    - --help
    - >-
      --target=laptop --backend=local --flags-file=flags.yaml --config=roles.yaml --runtime-version=2.11 --python-version=3.7
      --scale-tier=basic --scale-tier=standard-1 --scale-tier=premium-1 --scale-tier=basic-gpu --scale-tier=custom --distributed
      --no-distributed --master-machine-type=n1-standard-4 --master-accelerator=count=1,type=nvidia-tesla-t4 --worker-count=2
      --worker-machine-type=n1-standard-4 --worker-accelerator=count=1,type=nvidia-tesla-t4 --worker-image-uri=x --parameter-server-count=2
      --parameter-server-machine-type=n1-standard-4 --parameter-server-accelerator=count=1,type=nvidia-tesla-t4 --parameter-server-image-uri=x
      --evaluator-count=2 --use-chief-in-tf-config=true --region=x --service-account=jobs@project.example --network=x
      --persistent-resource-id=x --flex-start --no-flex-start --enable-web-access --no-enable-web-access --enable-dashboard-access
      --no-enable-dashboard-access --kms-key=key --kms-keyring=ring --kms-location=us --kms-project=x --display-name=x
      --worker-pool-spec=machine-type=n1-standard-4,container-image-uri=i --python-package-uris=gs://bucket/a.tar.gz --args=x
      --module-name=trainer.task --image=x --framework=tensorflow --framework=pytorch --framework=jax --framework=xgboost
      --framework=none --nproc-per-node=2 --package-path=trainer --packages=dist/a-1.0.tar.gz,dist/b-1.0-py3-none-any.whl
      --source=source --requirements=requirements.txt --setup=x --file=pipeline.config --staging-bucket=gs://bucket/folder
      --chief --no-chief --cpu=2 --memory=1Mi --gpu=t4:2 --job-dir=gs://bucket/folder --pass-job-dir --no-pass-job-dir
      --mount=source=gs://bucket,path=/data --map=gs://a=gs://b --storage-secret=x --scratch=size=1Gi,path=/scratch --env-file=job.env
      --env=A=b --secret=TOKEN --labels=a=b,c=d --spot --no-spot --max-restarts=2 --max-run-time=1h --grace-period=1h
      --success=all --queue=x --ttl=1h --overlay=overlay.yaml --wait --no-wait --stream-logs --no-stream-logs --async
      --no-async --if-exists=attach --if-exists=retry --if-exists=replace --dry-run --dry-run=client --dry-run=server
      --dry-run=spec --dry-run=files --no-strict --show-secrets --no-show-secrets --timeout=1h --start-timeout=1h --cancel-on-exit
      --no-cancel-on-exit --replica=chief --timestamps --no-timestamps --prefix --no-prefix --format=json --verbosity=debug
      --verbosity=info --verbosity=warning --verbosity=error --verbosity=critical --verbosity=none --no-help --no-version
      --python=python3 --start-port=23000 --work-dir=. --kubeconfig=x --context=x --namespace=x --k8s-service-account=x
      --image-pull-secret=x --cloud=aks --cloud=gke --cloud=eks --cloud=none --node-selector=a=b --vm-size=1Mi --inline-code-limit=1Mi
      --copy-storage-key --no-copy-storage-key --azure-client-id=x --new-share=x --workload=job --workload=jobset --kubeflow-api=v1
      --kubeflow-api=v2 --trainer-release=2.3 --trainer-release=2.2 --trainer-release=2.1 --trainer-release=2.0 --trainer-runtime=x
      --tpu-api=slice --tpu-api=node --reservation=x --placement-policy=x --ffdl-url=x --ffdl-user=x --storage-endpoint=x
      --subscription=x --resource-group=x --workspace=x --experiment=x --cluster=x --arm-endpoint=x --api-version=2018-05-01
      --api-version=2017-09-01-preview --cluster-mount=x --create-cluster --no-create-cluster --min-nodes=2 --max-nodes=2
      --vm-image=UbuntuLTS --vm-image=UbuntuDSVM --admin-user=x --ssh-key=x --project=x --datastore=x --trace-token=x
      --instance-metadata --no-instance-metadata --account=x --access-token-file=x --impersonate-service-account=x --configuration=x
      --billing-project=x --quiet --no-quiet --log-http --no-log-http --user-output-enabled --no-user-output-enabled --summarize
      --no-summarize --page-size=2 --polling-interval=5 --allow-multiline-logs --no-allow-multiline-logs
    - >-
      --scale-tier=basic-tpu --master-image-uri=x --tpu-tf-version=2.11 --script=task.py --tpu=v5litepod-8 --tpu-topology=2x4
      --tpu-chips-per-host=4 --num-slices=2 --success=chief --strict
    - --command=x --nodes=2
    - --shell=x
    ending: --image=i --dry-run=spec
    refused: --flatten=x
  status:
    lines: &id004
    - --version
    - --help
    - >-
      --target=laptop --backend=local --flags-file=flags.yaml --region=x --format=json --verbosity=debug --verbosity=info
      --verbosity=warning --verbosity=error --verbosity=critical --verbosity=none --no-help --no-version --python=python3
      --start-port=23000 --work-dir=. --kubeconfig=x --context=x --namespace=x --k8s-service-account=x --image-pull-secret=x
      --cloud=aks --cloud=gke --cloud=eks --cloud=none --node-selector=a=b --vm-size=1Mi --inline-code-limit=1Mi --copy-storage-key
      --no-copy-storage-key --azure-client-id=x --new-share=x --workload=job --workload=jobset --kubeflow-api=v1 --kubeflow-api=v2
      --trainer-release=2.3 --trainer-release=2.2 --trainer-release=2.1 --trainer-release=2.0 --trainer-runtime=x --tpu-api=slice
      --tpu-api=node --reservation=x --placement-policy=x --ffdl-url=x --ffdl-user=x --storage-endpoint=x --subscription=x
      --resource-group=x --workspace=x --experiment=x --cluster=x --arm-endpoint=x --api-version=2018-05-01 --api-version=2017-09-01-preview
      --cluster-mount=x --create-cluster --no-create-cluster --min-nodes=2 --max-nodes=2 --vm-image=UbuntuLTS --vm-image=UbuntuDSVM
      --admin-user=x --ssh-key=x --project=x --datastore=x --trace-token=x --instance-metadata --no-instance-metadata
      --account=x --access-token-file=x --impersonate-service-account=x --configuration=x --billing-project=x --quiet
      --no-quiet --log-http --no-log-http --user-output-enabled --no-user-output-enabled --summarize --no-summarize --page-size=2
      --polling-interval=5 --allow-multiline-logs --no-allow-multiline-logs
    ending: succeeded
    refused: --flatten=x
  list:
    lines: &id005
    - --version
    - --help
    - >-
      --target=laptop --backend=local --flags-file=flags.yaml --region=x --filter=state=RUNNING --limit=2 --sort-by=name
      --format=json --verbosity=debug --verbosity=info --verbosity=warning --verbosity=error --verbosity=critical --verbosity=none
      --no-help --no-version --python=python3 --start-port=23000 --work-dir=. --kubeconfig=x --context=x --namespace=x
      --k8s-service-account=x --image-pull-secret=x --cloud=aks --cloud=gke --cloud=eks --cloud=none --node-selector=a=b
      --vm-size=1Mi --inline-code-limit=1Mi --copy-storage-key --no-copy-storage-key --azure-client-id=x --new-share=x
      --workload=job --workload=jobset --kubeflow-api=v1 --kubeflow-api=v2 --trainer-release=2.3 --trainer-release=2.2
      --trainer-release=2.1 --trainer-release=2.0 --trainer-runtime=x --tpu-api=slice --tpu-api=node --reservation=x --placement-policy=x
      --ffdl-url=x --ffdl-user=x --storage-endpoint=x --subscription=x --resource-group=x --workspace=x --experiment=x
      --cluster=x --arm-endpoint=x --api-version=2018-05-01 --api-version=2017-09-01-preview --cluster-mount=x --create-cluster
      --no-create-cluster --min-nodes=2 --max-nodes=2 --vm-image=UbuntuLTS --vm-image=UbuntuDSVM --admin-user=x --ssh-key=x
      --project=x --datastore=x --trace-token=x --instance-metadata --no-instance-metadata --account=x --access-token-file=x
      --impersonate-service-account=x --configuration=x --billing-project=x --quiet --no-quiet --log-http --no-log-http
      --user-output-enabled --no-user-output-enabled --summarize --no-summarize --page-size=2 --polling-interval=5 --allow-multiline-logs
      --no-allow-multiline-logs
    ending: ''
    refused: --flatten=x
  logs:
    lines: &id006
    - --version
    - --help
    - >-
      --target=laptop --backend=local --flags-file=flags.yaml --region=x --timeout=1h --follow --no-follow --replica=chief
      --task-name=master-replica-0 --tail=2 --since=10m --timestamps --no-timestamps --prefix --no-prefix --verbosity=debug
      --verbosity=info --verbosity=warning --verbosity=error --verbosity=critical --verbosity=none --no-help --no-version
      --python=python3 --start-port=23000 --work-dir=. --kubeconfig=x --context=x --namespace=x --k8s-service-account=x
      --image-pull-secret=x --cloud=aks --cloud=gke --cloud=eks --cloud=none --node-selector=a=b --vm-size=1Mi --inline-code-limit=1Mi
      --copy-storage-key --no-copy-storage-key --azure-client-id=x --new-share=x --workload=job --workload=jobset --kubeflow-api=v1
      --kubeflow-api=v2 --trainer-release=2.3 --trainer-release=2.2 --trainer-release=2.1 --trainer-release=2.0 --trainer-runtime=x
      --tpu-api=slice --tpu-api=node --reservation=x --placement-policy=x --ffdl-url=x --ffdl-user=x --storage-endpoint=x
      --subscription=x --resource-group=x --workspace=x --experiment=x --cluster=x --arm-endpoint=x --api-version=2018-05-01
      --api-version=2017-09-01-preview --cluster-mount=x --create-cluster --no-create-cluster --min-nodes=2 --max-nodes=2
      --vm-image=UbuntuLTS --vm-image=UbuntuDSVM --admin-user=x --ssh-key=x --project=x --datastore=x --trace-token=x
      --instance-metadata --no-instance-metadata --account=x --access-token-file=x --impersonate-service-account=x --configuration=x
      --billing-project=x --quiet --no-quiet --log-http --no-log-http --user-output-enabled --no-user-output-enabled --summarize
      --no-summarize --page-size=2 --polling-interval=5 --allow-multiline-logs --no-allow-multiline-logs
    ending: succeeded
    refused: --format=json --flatten=x
  wait:
    lines:
    - --version
    - --help
    - >-
      --target=laptop --backend=local --flags-file=flags.yaml --region=x --stream-logs --no-stream-logs --timeout=1h --start-timeout=1h
      --cancel-on-exit --no-cancel-on-exit --replica=chief --tail=2 --timestamps --no-timestamps --prefix --no-prefix
      --format=json --verbosity=debug --verbosity=info --verbosity=warning --verbosity=error --verbosity=critical --verbosity=none
      --no-help --no-version --python=python3 --start-port=23000 --work-dir=. --kubeconfig=x --context=x --namespace=x
      --k8s-service-account=x --image-pull-secret=x --cloud=aks --cloud=gke --cloud=eks --cloud=none --node-selector=a=b
      --vm-size=1Mi --inline-code-limit=1Mi --copy-storage-key --no-copy-storage-key --azure-client-id=x --new-share=x
      --workload=job --workload=jobset --kubeflow-api=v1 --kubeflow-api=v2 --trainer-release=2.3 --trainer-release=2.2
      --trainer-release=2.1 --trainer-release=2.0 --trainer-runtime=x --tpu-api=slice --tpu-api=node --reservation=x --placement-policy=x
      --ffdl-url=x --ffdl-user=x --storage-endpoint=x --subscription=x --resource-group=x --workspace=x --experiment=x
      --cluster=x --arm-endpoint=x --api-version=2018-05-01 --api-version=2017-09-01-preview --cluster-mount=x --create-cluster
      --no-create-cluster --min-nodes=2 --max-nodes=2 --vm-image=UbuntuLTS --vm-image=UbuntuDSVM --admin-user=x --ssh-key=x
      --project=x --datastore=x --trace-token=x --instance-metadata --no-instance-metadata --account=x --access-token-file=x
      --impersonate-service-account=x --configuration=x --billing-project=x --quiet --no-quiet --log-http --no-log-http
      --user-output-enabled --no-user-output-enabled --summarize --no-summarize --page-size=2 --polling-interval=5 --allow-multiline-logs
      --no-allow-multiline-logs
    ending: succeeded
    refused: --flatten=x
  cancel:
    lines: &id003
    - --version
    - --help
    - >-
      --target=laptop --backend=local --flags-file=flags.yaml --region=x --wait --no-wait --timeout=1h --ignore-missing
      --no-ignore-missing --format=json --verbosity=debug --verbosity=info --verbosity=warning --verbosity=error --verbosity=critical
      --verbosity=none --no-help --no-version --python=python3 --start-port=23000 --work-dir=. --kubeconfig=x --context=x
      --namespace=x --k8s-service-account=x --image-pull-secret=x --cloud=aks --cloud=gke --cloud=eks --cloud=none --node-selector=a=b
      --vm-size=1Mi --inline-code-limit=1Mi --copy-storage-key --no-copy-storage-key --azure-client-id=x --new-share=x
      --workload=job --workload=jobset --kubeflow-api=v1 --kubeflow-api=v2 --trainer-release=2.3 --trainer-release=2.2
      --trainer-release=2.1 --trainer-release=2.0 --trainer-runtime=x --tpu-api=slice --tpu-api=node --reservation=x --placement-policy=x
      --ffdl-url=x --ffdl-user=x --storage-endpoint=x --subscription=x --resource-group=x --workspace=x --experiment=x
      --cluster=x --arm-endpoint=x --api-version=2018-05-01 --api-version=2017-09-01-preview --cluster-mount=x --create-cluster
      --no-create-cluster --min-nodes=2 --max-nodes=2 --vm-image=UbuntuLTS --vm-image=UbuntuDSVM --admin-user=x --ssh-key=x
      --project=x --datastore=x --trace-token=x --instance-metadata --no-instance-metadata --account=x --access-token-file=x
      --impersonate-service-account=x --configuration=x --billing-project=x --quiet --no-quiet --log-http --no-log-http
      --user-output-enabled --no-user-output-enabled --summarize --no-summarize --page-size=2 --polling-interval=5 --allow-multiline-logs
      --no-allow-multiline-logs
    ending: succeeded
    refused: --flatten=x
  delete:
    lines:
    - --version
    - --help
    - >-
      --target=laptop --backend=local --flags-file=flags.yaml --region=x --ignore-missing --no-ignore-missing --format=json
      --verbosity=debug --verbosity=info --verbosity=warning --verbosity=error --verbosity=critical --verbosity=none --no-help
      --no-version --python=python3 --start-port=23000 --work-dir=. --kubeconfig=x --context=x --namespace=x --k8s-service-account=x
      --image-pull-secret=x --cloud=aks --cloud=gke --cloud=eks --cloud=none --node-selector=a=b --vm-size=1Mi --inline-code-limit=1Mi
      --copy-storage-key --no-copy-storage-key --azure-client-id=x --new-share=x --workload=job --workload=jobset --kubeflow-api=v1
      --kubeflow-api=v2 --trainer-release=2.3 --trainer-release=2.2 --trainer-release=2.1 --trainer-release=2.0 --trainer-runtime=x
      --tpu-api=slice --tpu-api=node --reservation=x --placement-policy=x --ffdl-url=x --ffdl-user=x --storage-endpoint=x
      --subscription=x --resource-group=x --workspace=x --experiment=x --cluster=x --arm-endpoint=x --api-version=2018-05-01
      --api-version=2017-09-01-preview --cluster-mount=x --create-cluster --no-create-cluster --min-nodes=2 --max-nodes=2
      --vm-image=UbuntuLTS --vm-image=UbuntuDSVM --admin-user=x --ssh-key=x --project=x --datastore=x --trace-token=x
      --instance-metadata --no-instance-metadata --account=x --access-token-file=x --impersonate-service-account=x --configuration=x
      --billing-project=x --quiet --no-quiet --log-http --no-log-http --user-output-enabled --no-user-output-enabled --summarize
      --no-summarize --page-size=2 --polling-interval=5 --allow-multiline-logs --no-allow-multiline-logs
    ending: succeeded
    refused: --flatten=x
  cp:
    lines: &id001
    - --version
    - --help
    - >-
      --target=laptop --flags-file=flags.yaml --map=gs://a=gs://b --format=json --verbosity=debug --verbosity=info --verbosity=warning
      --verbosity=error --verbosity=critical --verbosity=none --no-help --no-version --instance-metadata --no-instance-metadata
      --account=x --access-token-file=x --impersonate-service-account=x --configuration=x --billing-project=x --recursive
      --no-recursive --quiet --no-quiet --log-http --no-log-http --user-output-enabled --no-user-output-enabled --summarize
      --no-summarize --page-size=2 --polling-interval=5 --allow-multiline-logs --no-allow-multiline-logs
    ending: task.py copy.py
    refused: --flatten=x
  ls:
    lines: *id001
    ending: trainer
    refused: --flatten=x
  target add:
    lines:
    - --version
    - --help
    - >-
      --backend=local --flags-file=flags.yaml --config=roles.yaml --runtime-version=2.11 --python-version=3.7 --scale-tier=basic
      --scale-tier=standard-1 --scale-tier=premium-1 --scale-tier=basic-gpu --scale-tier=basic-tpu --scale-tier=custom
      --distributed --no-distributed --master-machine-type=n1-standard-4 --master-accelerator=count=1,type=nvidia-tesla-t4
      --worker-count=2 --worker-machine-type=n1-standard-4 --worker-accelerator=count=1,type=nvidia-tesla-t4 --worker-image-uri=x
      --parameter-server-count=2 --parameter-server-machine-type=n1-standard-4 --parameter-server-accelerator=count=1,type=nvidia-tesla-t4
      --parameter-server-image-uri=x --evaluator-count=2 --use-chief-in-tf-config=true --tpu-tf-version=2.11 --region=x
      --service-account=jobs@project.example --network=x --persistent-resource-id=x --flex-start --no-flex-start --enable-web-access
      --no-enable-web-access --enable-dashboard-access --no-enable-dashboard-access --kms-key=key --kms-keyring=ring --kms-location=us
      --kms-project=x --display-name=x --worker-pool-spec=machine-type=n1-standard-4,container-image-uri=i --python-package-uris=gs://bucket/a.tar.gz
      --args=x --module-name=trainer.task --image=x --framework=tensorflow --framework=pytorch --framework=jax --framework=xgboost
      --framework=none --nproc-per-node=2 --package-path=trainer --packages=dist/a-1.0.tar.gz,dist/b-1.0-py3-none-any.whl
      --source=source --requirements=requirements.txt --setup=x --file=pipeline.config --staging-bucket=gs://bucket/folder
      --nodes=2 --chief --no-chief --cpu=2 --memory=1Mi --gpu=t4:2 --tpu=v5litepod-8 --tpu-topology=2x4 --tpu-chips-per-host=4
      --num-slices=2 --job-dir=gs://bucket/folder --pass-job-dir --no-pass-job-dir --mount=source=gs://bucket,path=/data
      --map=gs://a=gs://b --storage-secret=x --scratch=size=1Gi,path=/scratch --env-file=job.env --env=A=b --secret=TOKEN
      --labels=a=b,c=d --spot --no-spot --max-restarts=2 --max-run-time=1h --grace-period=1h --success=chief --success=all
      --queue=x --ttl=1h --overlay=overlay.yaml --wait --no-wait --stream-logs --no-stream-logs --async --no-async --if-exists=attach
      --if-exists=retry --if-exists=replace --strict --no-strict --show-secrets --no-show-secrets --timeout=1h --start-timeout=1h
      --cancel-on-exit --no-cancel-on-exit --format=json --verbosity=debug --verbosity=info --verbosity=warning --verbosity=error
      --verbosity=critical --verbosity=none --no-help --no-version --python=python3 --start-port=23000 --work-dir=. --kubeconfig=x
      --context=x --namespace=x --k8s-service-account=x --image-pull-secret=x --cloud=aks --cloud=gke --cloud=eks --cloud=none
      --node-selector=a=b --vm-size=1Mi --inline-code-limit=1Mi --copy-storage-key --no-copy-storage-key --azure-client-id=x
      --new-share=x --workload=job --workload=jobset --kubeflow-api=v1 --kubeflow-api=v2 --trainer-release=2.3 --trainer-release=2.2
      --trainer-release=2.1 --trainer-release=2.0 --trainer-runtime=x --tpu-api=slice --tpu-api=node --reservation=x --placement-policy=x
      --ffdl-url=x --ffdl-user=x --storage-endpoint=x --subscription=x --resource-group=x --workspace=x --experiment=x
      --cluster=x --arm-endpoint=x --api-version=2018-05-01 --api-version=2017-09-01-preview --cluster-mount=x --create-cluster
      --no-create-cluster --min-nodes=2 --max-nodes=2 --vm-image=UbuntuLTS --vm-image=UbuntuDSVM --admin-user=x --ssh-key=x
      --project=x --datastore=x --trace-token=x --instance-metadata --no-instance-metadata --account=x --access-token-file=x
      --impersonate-service-account=x --configuration=x --billing-project=x --quiet --no-quiet --log-http --no-log-http
      --user-output-enabled --no-user-output-enabled --summarize --no-summarize --page-size=2 --polling-interval=5 --allow-multiline-logs
      --no-allow-multiline-logs
    - --master-image-uri=x --script=task.py
    - --command=x
    - --shell=x
    ending: laptop
    refused: >-
      --target=laptop --dry-run --dry-run=client --dry-run=server --dry-run=spec --dry-run=files --flatten=x
  target list:
    lines: &id002
    - --version
    - --help
    - >-
      --flags-file=flags.yaml --format=json --verbosity=debug --verbosity=info --verbosity=warning --verbosity=error --verbosity=critical
      --verbosity=none --no-help --no-version --quiet --no-quiet --log-http --no-log-http --user-output-enabled --no-user-output-enabled
      --summarize --no-summarize --page-size=2 --polling-interval=5 --allow-multiline-logs --no-allow-multiline-logs
    ending: ''
    refused: --flatten=x
  target show:
    lines: *id002
    ending: laptop
    refused: --flatten=x
  target use:
    lines: *id002
    ending: laptop
    refused: --flatten=x
  target remove:
    lines: *id002
    ending: laptop
    refused: --flatten=x
  doctor:
    lines:
    - --version
    - --help
    - >-
      --target=laptop --backend=local --flags-file=flags.yaml --config=roles.yaml --runtime-version=2.11 --python-version=3.7
      --scale-tier=basic --scale-tier=standard-1 --scale-tier=premium-1 --scale-tier=basic-gpu --scale-tier=custom --distributed
      --no-distributed --master-machine-type=n1-standard-4 --master-accelerator=count=1,type=nvidia-tesla-t4 --worker-count=2
      --worker-machine-type=n1-standard-4 --worker-accelerator=count=1,type=nvidia-tesla-t4 --worker-image-uri=x --parameter-server-count=2
      --parameter-server-machine-type=n1-standard-4 --parameter-server-accelerator=count=1,type=nvidia-tesla-t4 --parameter-server-image-uri=x
      --evaluator-count=2 --use-chief-in-tf-config=true --region=x --service-account=jobs@project.example --network=x
      --persistent-resource-id=x --flex-start --no-flex-start --enable-web-access --no-enable-web-access --enable-dashboard-access
      --no-enable-dashboard-access --kms-key=key --kms-keyring=ring --kms-location=us --kms-project=x --display-name=x
      --worker-pool-spec=machine-type=n1-standard-4,container-image-uri=i --python-package-uris=gs://bucket/a.tar.gz --args=x
      --module-name=trainer.task --image=x --framework=tensorflow --framework=pytorch --framework=jax --framework=xgboost
      --framework=none --nproc-per-node=2 --package-path=trainer --packages=dist/a-1.0.tar.gz,dist/b-1.0-py3-none-any.whl
      --source=source --requirements=requirements.txt --setup=x --file=pipeline.config --staging-bucket=gs://bucket/folder
      --chief --no-chief --cpu=2 --memory=1Mi --gpu=t4:2 --tpu=v5litepod-8 --tpu-topology=2x4 --tpu-chips-per-host=4 --num-slices=2
      --job-dir=gs://bucket/folder --pass-job-dir --no-pass-job-dir --mount=source=gs://bucket,path=/data --map=gs://a=gs://b
      --storage-secret=x --scratch=size=1Gi,path=/scratch --env-file=job.env --env=A=b --secret=TOKEN --labels=a=b,c=d
      --spot --no-spot --max-restarts=2 --max-run-time=1h --grace-period=1h --success=chief --success=all --queue=x --ttl=1h
      --overlay=overlay.yaml --wait --no-wait --stream-logs --no-stream-logs --async --no-async --if-exists=attach --if-exists=retry
      --if-exists=replace --dry-run --dry-run=client --dry-run=server --dry-run=spec --dry-run=files --strict --no-strict
      --show-secrets --no-show-secrets --timeout=1h --start-timeout=1h --cancel-on-exit --no-cancel-on-exit --format=json
      --verbosity=debug --verbosity=info --verbosity=warning --verbosity=error --verbosity=critical --verbosity=none --no-help
      --no-version --python=python3 --start-port=23000 --work-dir=. --kubeconfig=x --context=x --namespace=x --k8s-service-account=x
      --image-pull-secret=x --cloud=aks --cloud=gke --cloud=eks --cloud=none --node-selector=a=b --vm-size=1Mi --inline-code-limit=1Mi
      --copy-storage-key --no-copy-storage-key --azure-client-id=x --new-share=x --workload=job --workload=jobset --kubeflow-api=v1
      --kubeflow-api=v2 --trainer-release=2.3 --trainer-release=2.2 --trainer-release=2.1 --trainer-release=2.0 --trainer-runtime=x
      --tpu-api=slice --tpu-api=node --reservation=x --placement-policy=x --ffdl-url=x --ffdl-user=x --storage-endpoint=x
      --subscription=x --resource-group=x --workspace=x --experiment=x --cluster=x --arm-endpoint=x --api-version=2018-05-01
      --api-version=2017-09-01-preview --cluster-mount=x --create-cluster --no-create-cluster --min-nodes=2 --max-nodes=2
      --vm-image=UbuntuLTS --vm-image=UbuntuDSVM --admin-user=x --ssh-key=x --project=x --datastore=x --trace-token=x
      --instance-metadata --no-instance-metadata --account=x --access-token-file=x --impersonate-service-account=x --configuration=x
      --billing-project=x --quiet --no-quiet --log-http --no-log-http --user-output-enabled --no-user-output-enabled --summarize
      --no-summarize --page-size=2 --polling-interval=5 --allow-multiline-logs --no-allow-multiline-logs
    - --scale-tier=basic-tpu --master-image-uri=x --tpu-tf-version=2.11 --script=task.py
    - --command=x --nodes=2
    - --shell=x
    ending: ''
    refused: --flatten=x
  completion:
    lines: *id002
    ending: bash
    refused: --flatten=x
  ai-platform jobs submit training:
    lines: &id007
    - --version
    - --help
    - >-
      --target=laptop --backend=local --flags-file=flags.yaml --config=roles.yaml --runtime-version=2.11 --python-version=3.7
      --scale-tier=basic --scale-tier=standard-1 --scale-tier=premium-1 --scale-tier=basic-gpu --scale-tier=custom --distributed
      --no-distributed --master-machine-type=n1-standard-4 --master-accelerator=count=1,type=nvidia-tesla-t4 --worker-count=2
      --worker-machine-type=n1-standard-4 --worker-accelerator=count=1,type=nvidia-tesla-t4 --worker-image-uri=x --parameter-server-count=2
      --parameter-server-machine-type=n1-standard-4 --parameter-server-accelerator=count=1,type=nvidia-tesla-t4 --parameter-server-image-uri=x
      --evaluator-count=2 --use-chief-in-tf-config=true --region=x --service-account=jobs@project.example --network=x
      --persistent-resource-id=x --flex-start --no-flex-start --enable-web-access --no-enable-web-access --enable-dashboard-access
      --no-enable-dashboard-access --kms-key=key --kms-keyring=ring --kms-location=us --kms-project=x --worker-pool-spec=machine-type=n1-standard-4,container-image-uri=i
      --python-package-uris=gs://bucket/a.tar.gz --args=x --module-name=trainer.task --image=x --framework=tensorflow
      --framework=pytorch --framework=jax --framework=xgboost --framework=none --nproc-per-node=2 --package-path=trainer
      --packages=dist/a-1.0.tar.gz,dist/b-1.0-py3-none-any.whl --source=source --requirements=requirements.txt --setup=x
      --file=pipeline.config --staging-bucket=gs://bucket/folder --chief --no-chief --cpu=2 --memory=1Mi --gpu=t4:2 --job-dir=gs://bucket/folder
      --pass-job-dir --no-pass-job-dir --mount=source=gs://bucket,path=/data --map=gs://a=gs://b --storage-secret=x --scratch=size=1Gi,path=/scratch
      --env-file=job.env --env=A=b --secret=TOKEN --labels=a=b,c=d --spot --no-spot --max-restarts=2 --max-run-time=1h
      --grace-period=1h --success=all --queue=x --ttl=1h --overlay=overlay.yaml --wait --no-wait --stream-logs --no-stream-logs
      --async --no-async --if-exists=attach --if-exists=retry --if-exists=replace --dry-run --dry-run=client --dry-run=server
      --dry-run=spec --dry-run=files --no-strict --show-secrets --no-show-secrets --timeout=1h --start-timeout=1h --cancel-on-exit
      --no-cancel-on-exit --replica=chief --timestamps --no-timestamps --prefix --no-prefix --format=json --verbosity=debug
      --verbosity=info --verbosity=warning --verbosity=error --verbosity=critical --verbosity=none --no-help --no-version
      --python=python3 --start-port=23000 --work-dir=. --kubeconfig=x --context=x --namespace=x --k8s-service-account=x
      --image-pull-secret=x --cloud=aks --cloud=gke --cloud=eks --cloud=none --node-selector=a=b --vm-size=1Mi --inline-code-limit=1Mi
      --copy-storage-key --no-copy-storage-key --azure-client-id=x --new-share=x --workload=job --workload=jobset --kubeflow-api=v1
      --kubeflow-api=v2 --trainer-release=2.3 --trainer-release=2.2 --trainer-release=2.1 --trainer-release=2.0 --trainer-runtime=x
      --tpu-api=slice --tpu-api=node --reservation=x --placement-policy=x --ffdl-url=x --ffdl-user=x --storage-endpoint=x
      --subscription=x --resource-group=x --workspace=x --experiment=x --cluster=x --arm-endpoint=x --api-version=2018-05-01
      --api-version=2017-09-01-preview --cluster-mount=x --create-cluster --no-create-cluster --min-nodes=2 --max-nodes=2
      --vm-image=UbuntuLTS --vm-image=UbuntuDSVM --admin-user=x --ssh-key=x --project=x --datastore=x --trace-token=x
      --instance-metadata --no-instance-metadata --account=x --access-token-file=x --impersonate-service-account=x --configuration=x
      --billing-project=x --quiet --no-quiet --log-http --no-log-http --user-output-enabled --no-user-output-enabled --summarize
      --no-summarize --page-size=2 --polling-interval=5 --allow-multiline-logs --no-allow-multiline-logs
    - >-
      --scale-tier=basic-tpu --master-image-uri=x --tpu-tf-version=2.11 --script=task.py --tpu=v5litepod-8 --tpu-topology=2x4
      --tpu-chips-per-host=4 --num-slices=2 --success=chief --strict
    - --command=x --nodes=2
    - --shell=x
    ending: --image=i --dry-run=spec j
    refused: --display-name=x --flatten=x
  ai-platform jobs cancel:
    lines: *id003
    ending: succeeded
    refused: --flatten=x
  ai-platform jobs describe:
    lines: *id004
    ending: succeeded
    refused: --flatten=x
  ai-platform jobs list:
    lines: *id005
    ending: ''
    refused: --flatten=x
  ai-platform jobs stream-logs:
    lines: *id006
    ending: succeeded
    refused: --format=json --flatten=x
  ai-platform local train:
    lines: &id008
    - --version
    - --help
    - >-
      --flags-file=flags.yaml --config=roles.yaml --runtime-version=2.11 --python-version=3.7 --scale-tier=basic --scale-tier=standard-1
      --scale-tier=premium-1 --scale-tier=basic-gpu --scale-tier=custom --distributed --no-distributed --master-machine-type=n1-standard-4
      --master-accelerator=count=1,type=nvidia-tesla-t4 --worker-count=2 --worker-machine-type=n1-standard-4 --worker-accelerator=count=1,type=nvidia-tesla-t4
      --worker-image-uri=x --parameter-server-count=2 --parameter-server-machine-type=n1-standard-4 --parameter-server-accelerator=count=1,type=nvidia-tesla-t4
      --parameter-server-image-uri=x --evaluator-count=2 --use-chief-in-tf-config=true --region=x --service-account=jobs@project.example
      --network=x --persistent-resource-id=x --flex-start --no-flex-start --enable-web-access --no-enable-web-access --enable-dashboard-access
      --no-enable-dashboard-access --kms-key=key --kms-keyring=ring --kms-location=us --kms-project=x --display-name=x
      --worker-pool-spec=machine-type=n1-standard-4,container-image-uri=i --python-package-uris=gs://bucket/a.tar.gz --args=x
      --module-name=trainer.task --image=x --framework=tensorflow --framework=pytorch --framework=jax --framework=xgboost
      --framework=none --nproc-per-node=2 --package-path=trainer --packages=dist/a-1.0.tar.gz,dist/b-1.0-py3-none-any.whl
      --source=source --requirements=requirements.txt --setup=x --file=pipeline.config --staging-bucket=gs://bucket/folder
      --nodes=2 --chief --no-chief --cpu=2 --memory=1Mi --gpu=t4:2 --job-dir=gs://bucket/folder --pass-job-dir --no-pass-job-dir
      --mount=source=gs://bucket,path=/data --map=gs://a=gs://b --storage-secret=x --scratch=size=1Gi,path=/scratch --env-file=job.env
      --env=A=b --secret=TOKEN --labels=a=b,c=d --spot --no-spot --max-restarts=2 --max-run-time=1h --grace-period=1h
      --success=all --queue=x --ttl=1h --overlay=overlay.yaml --wait --no-wait --stream-logs --no-stream-logs --async
      --no-async --if-exists=attach --if-exists=retry --if-exists=replace --dry-run --dry-run=client --dry-run=server
      --dry-run=spec --dry-run=files --no-strict --show-secrets --no-show-secrets --timeout=1h --start-timeout=1h --cancel-on-exit
      --no-cancel-on-exit --replica=chief --timestamps --no-timestamps --prefix --no-prefix --format=json --verbosity=debug
      --verbosity=info --verbosity=warning --verbosity=error --verbosity=critical --verbosity=none --no-help --no-version
      --python=python3 --start-port=23000 --work-dir=. --kubeconfig=x --context=x --namespace=x --k8s-service-account=x
      --image-pull-secret=x --cloud=aks --cloud=gke --cloud=eks --cloud=none --node-selector=a=b --vm-size=1Mi --inline-code-limit=1Mi
      --copy-storage-key --no-copy-storage-key --azure-client-id=x --new-share=x --workload=job --workload=jobset --kubeflow-api=v1
      --kubeflow-api=v2 --trainer-release=2.3 --trainer-release=2.2 --trainer-release=2.1 --trainer-release=2.0 --trainer-runtime=x
      --tpu-api=slice --tpu-api=node --reservation=x --placement-policy=x --ffdl-url=x --ffdl-user=x --storage-endpoint=x
      --subscription=x --resource-group=x --workspace=x --experiment=x --cluster=x --arm-endpoint=x --api-version=2018-05-01
      --api-version=2017-09-01-preview --cluster-mount=x --create-cluster --no-create-cluster --min-nodes=2 --max-nodes=2
      --vm-image=UbuntuLTS --vm-image=UbuntuDSVM --admin-user=x --ssh-key=x --project=x --datastore=x --trace-token=x
      --instance-metadata --no-instance-metadata --account=x --access-token-file=x --impersonate-service-account=x --configuration=x
      --billing-project=x --quiet --no-quiet --log-http --no-log-http --user-output-enabled --no-user-output-enabled --summarize
      --no-summarize --page-size=2 --polling-interval=5 --allow-multiline-logs --no-allow-multiline-logs
    - >-
      --scale-tier=basic-tpu --master-image-uri=x --tpu-tf-version=2.11 --tpu=v5litepod-8 --tpu-topology=2x4 --tpu-chips-per-host=4
      --num-slices=2 --success=chief --strict
    ending: --module-name=trainer.task --dry-run=spec
    refused: --target=laptop --backend=local --script=task.py --command=x --shell=x --flatten=x
  ml-engine jobs submit training:
    lines: *id007
    ending: --image=i --dry-run=spec j
    refused: --display-name=x --flatten=x
  ml-engine jobs cancel:
    lines: *id003
    ending: succeeded
    refused: --flatten=x
  ml-engine jobs describe:
    lines: *id004
    ending: succeeded
    refused: --flatten=x
  ml-engine jobs list:
    lines: *id005
    ending: ''
    refused: --flatten=x
  ml-engine jobs stream-logs:
    lines: *id006
    ending: succeeded
    refused: --format=json --flatten=x
  ml-engine local train:
    lines: *id008
    ending: --module-name=trainer.task --dry-run=spec
    refused: --target=laptop --backend=local --script=task.py --command=x --shell=x --flatten=x
  ai custom-jobs create:
    lines: *id009
    ending: --image=i --dry-run=spec --display-name=j
    refused: --flatten=x
  ai custom-jobs cancel:
    lines: *id003
    ending: succeeded
    refused: --flatten=x
  ai custom-jobs describe:
    lines: *id004
    ending: succeeded
    refused: --flatten=x
  ai custom-jobs list:
    lines: *id005
    ending: ''
    refused: --flatten=x
  ai custom-jobs stream-logs:
    lines: *id006
    ending: succeeded
    refused: --format=json --flatten=x
