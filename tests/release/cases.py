"""What record.py gives to a release. Each pinned folder keeps its own copy, so these lists may change."""

import shlex

# The folder that every command runs in. A file that starts with #! is executable.
PROJECT = {
    "task.py": "print('task')\n",
    "run.sh": "#!/bin/sh\necho started\nexec sleep 300\n",
    "trainer/__init__.py": "",
    "trainer/task.py": "print('trainer')\n",
    "trainer/data/wörter.txt": "eins\r\nzwei\r\n",
    "project/setup.py": "from setuptools import setup\nsetup(name='model', packages=['model', 'util'])\n",
    "project/model/__init__.py": "",
    "project/model/main.py": "print('model')\n",
    "project/util/__init__.py": "",
    "source/.gitignore": "*.log\n!keep.log\nbuild/\n",
    "source/.trainignore": "notes.md\n",
    "source/.env": "LEFT=out\n",
    "source/main.py": "print('source')\n",
    "source/tool": "#!/bin/sh\n",
    "source/drop.log": "",
    "source/keep.log": "",
    "source/notes.md": "",
    "source/build/out.o": "",
    "source/" + "long-name-" * 11 + ".txt": "too long for a plain tar header\n",
    "dist/a-1.0.tar.gz": "not opened before the job runs\n",
    "dist/b-1.0-py3-none-any.whl": "not opened before the job runs\n",
    "requirements.txt": "numpy==2.1\n",
    "pipeline.config": 'input_path: "gs://bucket/data/*"\n',
    "job.env": "# a comment\nA=1\nexport B='two words'\nC=\"é\"\n",
    "flags.yaml": "--verbosity: info\n",
    "overlay.yaml": "metadata: {annotations: {team: vision}}\n",
    "numbers.yaml": (
        "x: {version: 2.10, thousand: 1e3, upper: 1E+3, small: 1.5e-7, mode: 0644, zero: 0, zeros: 00, minus: -0, "
        "negative: -1.50, whole: 1.0, third: 0.3333333333333333333, big: 9223372036854775808, "
        "huge: 18446744073709551616, long: 123456789012345678901234, overflow: 1e999}\n"
    ),
    "not-numbers.yaml": (
        "x: [089, -0644, 0x1F, 0o7, +1, .5, 5., 1_000, 12:30, .inf, .nan, 2001-01-01, '2.10', \"0644\", 1.2.3]\n"
    ),
    "constants.yaml": "x: [true, True, yes, no, on, OFF, y, 'true', null, ~, 'null', '', {}, [], [[]], {a: {}}, {a: }]\n",
    "order.yaml": "z: 1\na: {b: 1, B: 2, 10: a, 9: b, '': empty, é: 3}\nm: [3, 1, 2]\n",
    "anchors.yaml": "a: &base {k: 1, l: [1, 2]}\nb: {<<: *base, k: 2, m: *base}\n",
    "blocks.yaml": "a: |\n  one\n    two\nb: >-\n  folded\n  text\n",
    "escapes.yaml": r'x: {"k\r\b\f\x7f\N\L\"\\/": "\a\b\t\n\v\f\r\e\x7f\N\_\L\P\ufeff\u202e\U0001F600"}' + "\n",
    "overlay.json": (
        r'{"z": [2.10, 1e3, 1E-2, -0, -0.0, 10000000000000000000, 100000000000000000000, true, null], '
        r'"a\u0001\/": "\b\f\r\u007f\u0085\u2028\ud83d\ude00"}' + "\n"
    ),
    "ai-platform.yaml": """\
labels: {team: vision}
trainingInput:
  scaleTier: CUSTOM
  runtimeVersion: 2.10
  pythonVersion: "3.7"
  masterType: standard_gpu
  workerType: n1-standard-8
  workerCount: 2
  workerConfig: {acceleratorConfig: {type: NVIDIA_TESLA_T4, count: 1}}
  parameterServerType: large_model
  parameterServerCount: 1
  evaluatorType: standard
  evaluatorCount: 1
  scheduling: {maxRunningTime: 7200s}
""",
    "vertex.yaml": """\
baseOutputDirectory: {outputUriPrefix: gs://bucket/out}
scheduling: {timeout: 600s, strategy: SPOT}
workerPoolSpecs:
- machineSpec: {machineType: n1-standard-4}
  replicaCount: 1
  diskSpec: {bootDiskType: pd-ssd, bootDiskSizeGb: 200}
  containerSpec: {imageUri: i, command: [run], args: [a], env: [{name: A, value: "1"}, {name: B, value: $(A)}]}
- machineSpec: {machineType: n1-standard-8, acceleratorType: NVIDIA_TESLA_T4, acceleratorCount: 2}
  replicaCount: 3
  containerSpec: {imageUri: other}
""",
    "roles.yaml": """\
apiVersion: train/v1
image: i
command: [run, --fast]
args: [shared]
roles:
  chief: {script: task.py, args: [], env: {WHO: chief}, machineType: n1-standard-8, cpu: 1500m, memory: 1.5Gi}
  worker: {replicas: 2, module: trainer.task, image: other, accelerator: {type: t4, count: 2}}
  ps: {shell: serve, bootDisk: {type: pd-ssd, sizeGb: 200}, args: [own]}
  evaluator: {command: [judge, all]}
""",
    "google.yaml": """\
apiVersion: train/v1
image: i
command: [run]
jobDir: gs://bucket/out
vertexOutputVariables: true
tfMaster: true
region: us-central1
roles:
  chief:
    machineType: a2-highgpu-1g
    google:
      gpuPartitionSize: 1g.5gb
      reservationAffinity: {reservationAffinityType: ANY_RESERVATION}
      lustreMounts: [{instanceIp: 10.0.0.3, volumeHandle: v, filesystem: f, mountPoint: m}]
  worker: {entrypoint: true}
google:
  serviceAccount: jobs@project.example
  network: projects/1/global/networks/n
  kmsKeyName: projects/p/locations/l/keyRings/r/cryptoKeys/k
  reservedIpRanges: [a, b]
  pscInterfaceConfig: {networkAttachment: n}
  protectedArtifactLocationId: us-central1
  maxWaitTime: 1h
  enableWebAccess: true
  enableDashboardAccess: true
  persistentResourceId: pool
  tensorboard: board
  experiment: e
  experimentRun: r
  models: [m]
  priority: 500
  flexStart: true
  restartJobOnWorkerRestart: true
  resilientToWorkerRestart: true
  disableRetries: true
""",
}

# A value for each flag that has no choices, by the flag's name, or else by its placeholder in the reference.
EXAMPLES = {
    "target": "laptop",
    "backend": "local",
    "flags-file": "flags.yaml",
    "config": "roles.yaml",
    "module-name": "trainer.task",
    "script": "task.py",
    "package-path": "trainer",
    "packages": "dist/a-1.0.tar.gz,dist/b-1.0-py3-none-any.whl",
    "source": "source",
    "requirements": "requirements.txt",
    "file": "pipeline.config",
    "gpu": "t4:2",
    "tpu": "v5litepod-8",
    "tpu-topology": "2x4",
    "tpu-chips-per-host": "4",
    "mount": "source=gs://bucket,path=/data",
    "map": "gs://a=gs://b",
    "scratch": "size=1Gi,path=/scratch",
    "env-file": "job.env",
    "secret": "TOKEN",
    "overlay": "overlay.yaml",
    "runtime-version": "2.11",
    "python-version": "3.7",
    "tpu-tf-version": "2.11",
    "worker-pool-spec": "machine-type=n1-standard-4,container-image-uri=i",
    "python-package-uris": "gs://bucket/a.tar.gz",
    "service-account": "jobs@project.example",
    "kms-key": "key",
    "kms-keyring": "ring",
    "kms-location": "us",
    "replica": "chief",
    "task-name": "master-replica-0",
    "since": "10m",
    "filter": "state=RUNNING",
    "sort-by": "name",
    "python": "python3",
    "format": "json",
    "BOOL": "true",
    "count=N,type=TYPE": "count=1,type=nvidia-tesla-t4",
    "DIR": ".",
    "DURATION": "1h",
    "KEY=VALUE": "a=b",
    "KEY=VALUE,...": "a=b,c=d",
    "N": "2",
    "NAME=VALUE": "A=b",
    "PORT": "23000",
    "SECONDS": "5",
    "SIZE": "1Mi",
    "TYPE": "n1-standard-4",
    "URI": "gs://bucket/folder",
}

# Flags that are only valid beside others.
COMPANIONS = {
    "kms-": "--kms-key=key --kms-keyring=ring --kms-location=us --kms-project=x",
    "tpu-": "--tpu=v5litepod-8",
    "num-slices": "--tpu=v5litepod-8",
    "nproc-per-node": "--module-name=trainer.task",
    "package": "--module-name=trainer.task",
    "source": "--module-name=trainer.task",
    "requirements": "--module-name=trainer.task",
    "setup": "--module-name=trainer.task",
    "file": "--module-name=trainer.task",
    "python-package-uris": "--module-name=trainer.task",
}

AZURE = "--subscription=sub --resource-group=group --workspace=space"
SHARE = "https://acct.file.core.windows.net/share"
BLOB = "https://acct.blob.core.windows.net/container"
BACKENDS = {
    "local": "--backend=local",
    "kubernetes": "--backend=kubernetes --image=i",
    "kubeflow": "--backend=kubeflow --image=i",
    "gke-tpu": "--backend=gke-tpu --cloud=gke --image=i",
    "ffdl": "--backend=ffdl --image=i --job-dir=s3://results/out --storage-endpoint=http://s3.example",
    "batch-ai": f"--backend=batch-ai {AZURE} --cluster=c --image=i --staging-bucket={SHARE}/stage",
    "vertex": "--backend=vertex --project=p --region=us-central1 --image=i --staging-bucket=gs://bucket",
    "azure-ml": f"--backend=azure-ml {AZURE} --image=i",
}
KUBERNETES = BACKENDS["kubernetes"]
MODULE = "--package-path=trainer --module-name=trainer.task"

# A digest is hashed from JSON text, so it depends on which of these characters are escaped, and how.
TEXTS = {
    "quotes and slashes": ['"', "'", "\\", "/", "\\u0041", "</a>&"],
    "empty and blank": ["", " ", "a  b "],
    "looks like a number or constant": ["2.10", "1e3", "0644", "true", "null"],
    "newline and tab": ["a\nb", "a\tb"],
    "carriage return": ["a\rb", "a\r\n"],
    "backspace": ["a\bb"],
    "form feed": ["a\fb"],
    "every C0 control": ["".join(map(chr, range(1, 0x20)))],
    "DEL": ["a\x7fb"],
    "U+0085": ["a\x85b"],
    "every C1 control": ["".join(map(chr, range(0x80, 0xA0)))],
    "no-break space and soft hyphen": ["a\xa0\xadb"],
    "line and paragraph separators": ["a\u2028b\u2029c"],
    "U+FEFF": ["\ufeffa", "a\ufeff"],
    "noncharacters": ["\ufffe\uffff", "\ufdd0\U0001fffe\U0010ffff"],
    "replacement character": ["\ufffd"],
    "bidi embeddings and overrides": ["\u202a\u202b\u202c\u202d\u202e"],
    "bidi isolates": ["\u2066\u2067\u2068\u2069"],
    "bidi marks and zero widths": ["\u200e\u200f\u061c\u200b\u200d\u2060"],
    "neighbours of escaped characters": ["~\u2027\u202f\u2065\u206a\ufefe\uff00\ufffc"],
    "limits of each UTF-8 length": ["\u07ff\u0800\ud7ff\ue000\U00010000"],
    "non-ASCII": ["café", "cafe\u0301", "訓練", "☃", "\U0001f600"],
}


def job(line, *args):
    return [*shlex.split(line), *(["--", *args] if args else [])]


def digest_jobs():
    """Command lines, by a name for each."""
    jobs = {}
    for name, flags in BACKENDS.items():
        jobs[f"{name}: shell"] = job(f"submit j {flags} --shell=true")
        jobs[f"{name}: package"] = job(
            f"submit 'Fit_1 é' {flags} {MODULE} --nodes=3 --env=A=é --labels=team=vision", "--rate", "1e3", "a\rb"
        )

    on_kubernetes = {
        "entrypoint": "",
        "command": "--command=run,--fast",
        "script": "--script=task.py",
        "executable script": "--script=run.sh",
        "package with setup.py": "--package-path=project/model --module-name=model.main",
        "source": "--source=source --command=python,main.py",
        "local packages": "--packages=dist/a-1.0.tar.gz,dist/b-1.0-py3-none-any.whl --module-name=a",
        "stored package": "--packages=gs://bucket/a-1.0.tar.gz --module-name=a",
        "requirements and setup": "--script=task.py --requirements=requirements.txt --setup='echo \"a\"'",
        "file": "--shell=true --file=pipeline.config",
        "rewritten file": "--shell=true --file=pipeline.config=gs://bucket/p.config --map=gs://bucket=pvc://data",
        "staged code": f"{MODULE} --inline-code-limit=1Ki --staging-bucket=gs://bucket/stage",
        "job dir": f"{MODULE} --job-dir=gs://bucket/out --no-pass-job-dir",
        "mounts": (
            "--mount=source=pvc://claim/in,path=/in,read-only=true --mount=source=nfs://10.0.0.2/x,path=/nfs "
            f"--mount=source=gs://bucket,path=/gcs --mount=source={SHARE},path=/share,secret=key"
        ),
        "map and scratch": f"--map=gs://bucket={BLOB} --storage-secret=key --scratch=size=1.5Gi,path=/s",
        "secrets": "--secret=TOKEN --secret=OTHER=store/key",
        "variables": "--env-file=job.env --env=Z=1 --env=a= --labels=b=2,a=",
        "sizes": "--nodes=4 --no-chief --cpu=0.25 --memory=1500M --gpu=v100:2",
        "retired GPU": "--gpu=k80:1",
        "policy": "--spot --max-restarts=2 --max-run-time=90m --grace-period=0 --ttl=7d --success=all --queue=q",
        "pytorch": f"{MODULE} --framework=pytorch --nodes=2 --nproc-per-node=4",
        "jax": "--shell=true --framework=jax --nodes=2",
        "xgboost": "--shell=true --framework=xgboost --nodes=2",
        "no framework": "--shell=true --framework=none",
        "roles": "--config=roles.yaml",
        "identifying settings": (
            "--k8s-service-account=sa --image-pull-secret=b --image-pull-secret=a --node-selector=z=1 "
            "--node-selector=a=2 --vm-size=Standard_D4s_v3 --azure-client-id=id"
        ),
        "other settings": "--namespace=n --context=c --cloud=aks --workload=jobset",
    }
    for overlay in PROJECT:
        if overlay.split(".")[0] in (
            "numbers",
            "not-numbers",
            "constants",
            "order",
            "anchors",
            "blocks",
            "escapes",
            "overlay",
        ):
            on_kubernetes[overlay] = f"--overlay={overlay}"
    for name, flags in on_kubernetes.items():
        jobs[f"kubernetes: {name}"] = job(f"submit j {KUBERNETES} {flags}")

    elsewhere = {
        "local: identifying settings": "--shell=true --python=/bin/sh --work-dir=/",
        "local: mount and secret": "--shell=true --mount=source=/usr,path=/data --secret=TOKEN --job-dir=out",
        "kubeflow: TrainJob": "--shell=true --framework=pytorch --kubeflow-api=v2 --trainer-runtime=TrainingRuntime/r",
        "gke-tpu: slices": "--shell=true --tpu=v6e-16 --num-slices=2 --reservation=p/r --placement-policy=p",
        "gke-tpu: shape": "--shell=true --tpu=v5litepod-8 --tpu-topology=2x4 --tpu-chips-per-host=4 --flex-start",
        "gke-tpu: node": "--tpu=v3-8 --tpu-api=node --tpu-tf-version=2.10",
        "ffdl: overlay and mount": "--shell=true --overlay=numbers.yaml --mount=source=s3://data,path=/data",
        "batch-ai: 2017 API": f"--shell=true --api-version=2017-09-01-preview --region=eastus --cluster-mount={SHARE}=s",
        "batch-ai: secret and size": "--shell=true --secret=TOKEN --vm-size=Standard_NC6 --overlay=numbers.yaml",
        "vertex: Google's settings": "--config=google.yaml",
        "vertex: overlay": "--overlay=numbers.yaml",
        "azure-ml: cluster and mount": f"--shell=true --cluster=c --mount=source={BLOB},path=/data --overlay=numbers.yaml",
    }
    for name, flags in elsewhere.items():
        jobs[name] = job(f"submit j {BACKENDS[name.split(':')[0]]} {flags}")

    ai_platform = "ai-platform jobs submit training od_01"
    custom_job = "ai custom-jobs create --display-name='My job' --region=us-central1"
    gcloud = {
        "ai-platform: tier": f"{ai_platform} {MODULE} --runtime-version=1.15 --scale-tier=standard-1 --job-dir=gs://b/j",
        "ai-platform: config": f"{ai_platform} {MODULE} --config=ai-platform.yaml --job-dir=gs://b/j",
        "ai-platform: containers": (
            f"{ai_platform} --scale-tier=custom --master-image-uri=m --master-machine-type=n1-standard-8 "
            "--master-accelerator=count=1,type=nvidia-tesla-t4 --worker-count=2 --worker-image-uri=w "
            "--worker-machine-type=n1-highmem-8 --use-chief-in-tf-config=true"
        ),
        "custom-jobs: config": f"{custom_job} --config=vertex.yaml",
        "custom-jobs: pools": (
            f"{custom_job} --worker-pool-spec=machine-type=n1-standard-4,container-image-uri=i "
            "--worker-pool-spec=machine-type=n1-standard-8,replica-count=2,container-image-uri=i "
            "--command=run --args=a,b"
        ),
        "custom-jobs: Python package": (
            f"{custom_job} --python-package-uris=gs://bucket/a.tar.gz "
            "--worker-pool-spec=machine-type=n1-standard-4,executor-image-uri=e,python-module=a.task"
        ),
        "custom-jobs: local code": (
            f"{custom_job} --staging-bucket=gs://bucket "
            "--worker-pool-spec=machine-type=n1-standard-4,executor-image-uri=e,local-package-path=source,script=main.py"
        ),
    }
    for name, line in gcloud.items():
        jobs[f"{name}, on kubernetes"] = job(f"{line} --backend=kubernetes")
        jobs[f"{name}, on vertex"] = job(f"{line} --backend=vertex --project=p --region=us-central1")

    for name, texts in TEXTS.items():
        jobs[f"text: {name}"] = job(f"submit j {KUBERNETES}", *texts)
    everything = "x" + "".join(text for texts in TEXTS.values() for text in texts)
    for flag in ("--env=A=", "--shell="):
        jobs[f"text: all of it in {flag.split('=')[0]}"] = [*job(f"submit j {KUBERNETES}"), flag + everything]
    return jobs


# Between them, their job files use every key.
JOB_FILES = {
    "package": (
        f"submit 'Fit_1 é' {KUBERNETES} {MODULE} --framework=pytorch --nproc-per-node=2 --nodes=3 --gpu=t4:2 "
        "--packages=dist/a-1.0.tar.gz --requirements=requirements.txt --setup='echo a: b' --no-pass-job-dir "
        "--file=pipeline.config=gs://bucket/p.config --job-dir=gs://bucket/out --staging-bucket=gs://bucket/stage "
        "--env=A=1 --secret=TOKEN --secret=OTHER=store/key --labels=team=vision --map=gs://old=pvc://data "
        f"--mount=source={SHARE},path=/share,read-only=true,secret=key --storage-secret=key "
        "--scratch=size=1Gi,path=/s --spot --max-restarts=2 --max-run-time=90m --grace-period=45 --ttl=7d "
        "--success=all --queue=q --overlay=numbers.yaml"
    ),
    "source": f"submit source {KUBERNETES} --source=source --script=source/main.py",
    "texts": f"submit texts {KUBERNETES} --shell=true -- " + shlex.join(sum(TEXTS.values(), [])),
    "roles": "submit roles --backend=kubernetes --config=roles.yaml",
    "tpu": (
        f"submit tpu {BACKENDS['gke-tpu']} --shell=true --tpu=v5litepod-8 --tpu-topology=2x4 --tpu-chips-per-host=4 "
        "--num-slices=2 --tpu-tf-version=2.10"
    ),
    "google": "submit google --backend=vertex --config=google.yaml",
    "ai-platform": (
        f"ai-platform jobs submit training od_01 --backend=kubernetes {MODULE} --config=ai-platform.yaml "
        "--runtime-version=1.15"
    ),
    "custom-job": (
        "ai custom-jobs create --display-name=custom --backend=vertex --python-package-uris=gs://bucket/a.tar.gz "
        "--worker-pool-spec=machine-type=n1-standard-4,executor-image-uri=e,python-module=a.task"
    ),
}

TARGET_COMMANDS = [
    "add laptop --backend=local --env=OMP_NUM_THREADS=1 --start-port=23000",
    (
        "add aks --backend=kubeflow --kubeconfig=/etc/aks/config --context=prod --namespace=vision --image=i "
        f"--map=gs://b={SHARE} --storage-secret=key --mount=source=pvc://data,path=/data,read-only=true "
        "--labels=team=vision,tier=1 --node-selector=pool=gpu --spot --no-chief --nodes=2 --cpu=500m --ttl=7d "
        "--secret=OTHER=store/key --scratch=size=1Gi,path=/s --env='NOTE=é: #1' --wait"
    ),
    "add aks --env=B=0644 --gpu=k80:1",
    "add google --backend=vertex --project=p --region=us-central1 --runtime-version=2.10 --args=a,b --overlay=overlay.yaml",
    f"add azure {BACKENDS['azure-ml']} --datastore={BLOB}=store --copy-storage-key",
    f"add batch {BACKENDS['batch-ai']}",
    f"add ffdl {BACKENDS['ffdl']}",
    "use laptop",
]

PROJECT_TARGETS = """\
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
"""

LOCAL_JOBS = {
    "succeeded": "--nodes=2 --success=all --labels=team=vision --shell='echo é $TRAIN_ROLE; printf \"a\\tb\"'",
    "failed": "--nodes=2 --shell='[ $TRAIN_RANK = 1 ] || exec sleep 300; echo last words; exit 7'",
    "cancelled": "--script=run.sh",
}

# The job that is left running on the cluster and on each service.
RUNNING_JOB = ["submit", "Pinned_1 é", "--nodes=2", "--script=run.sh", "--labels=team=vision", "--env=A=1"]
