"""Other services' own job files really run, here and on the cluster, and keep their meaning."""

import json
import re
import shutil

import pytest
import yaml

from standins.arm import FLAGS, check_schema
from standins.ffdl import mebibytes
from support.cli import ROOT, assert_learned, printed, shared
from support.cluster import framework_python

KUBEFLOW_EXAMPLES = [("tensorflow", "tfjob.yaml"), ("pytorch", "pytorchjob.yaml")]
BACKEND_FLAGS = {
    "azure-ml": FLAGS,
    "batch-ai": [*FLAGS, "--cluster=c"],
    "vertex": ["--project=p", "--region=us-central1"],
}


def copy_example(train, name):
    shutil.copytree(ROOT / "examples" / name, train.cwd, dirs_exist_ok=True)


def render(train, file, backend, *flags):
    return train.render("--config", file, "--backend", backend, *BACKEND_FLAGS.get(backend, []), *flags)


def background(train, document, pattern):
    """Saves each job file that a reference text shows."""
    text = next(shared("background").glob(document + "_*")).read_text()
    blocks = re.findall(pattern, text, re.MULTILINE | re.DOTALL)
    assert blocks
    return [train.write(f"job-{number}", block) for number, block in enumerate(blocks)]


def kubernetes_files(train, document):
    return background(
        train, document, r"^apiVersion:[^\n]*\n(?:(?:apiVersion:|kind:|metadata:|spec:|---| |$)[^\n]*\n)+"
    )


def of_kind(objects, kind):
    [found] = [each for each in objects if each["kind"] == kind]
    return found


def variables_of(container):
    return {each["name"]: each.get("value") for each in container.get("env", [])}


@pytest.mark.parametrize(
    ("file", "ranks", "flags", "model"),
    [
        ("job.yaml", 1, [], None),
        ("job.sbatch", 4, [], None),
        ("skypilot.yaml", 2, [], None),
        ("azure-ml.yml", 2, ["--job-dir=my results"], "my results/model/model.json"),
        ("manifest.yml", 1, ["--map=s3://points=.", "--job-dir=my results"], "my results/model.json"),
        ("job.json", 2, ["--map=$AZ_BATCHAI_MOUNT_ROOT/share=."], "results/j/model.json"),
    ],
)
def test_each_forms_example_trains_on_this_machine(local, file, ranks, flags, model):
    copy_example(local, "stdlib")
    assert_learned(local("run", file, "--name=j", *flags).stdout, ranks)
    assert model is None or (local.cwd / model).is_file()


@pytest.mark.frameworks
@pytest.mark.parametrize(("framework", "file"), KUBEFLOW_EXAMPLES)
def test_a_kubeflow_job_trains_on_this_machine(local, framework, file):
    copy_example(local, framework)
    assert_learned(local("run", file, "--python", framework_python(framework)).stdout, 2)


@pytest.mark.cluster
@pytest.mark.frameworks
@pytest.mark.parametrize(("framework", "file"), KUBEFLOW_EXAMPLES)
def test_a_kubeflow_job_trains_on_a_cluster_with_no_operator(kube, namespace, framework, file):
    copy_example(kube, framework)
    assert_learned(kube("run", file, f"--image=lab.test/{framework}:2").stdout, 2)
    assert len(namespace.get("jobs")) == 1


@pytest.mark.cluster
def test_an_sbatch_script_trains_on_kubernetes(kube):
    copy_example(kube, "stdlib")
    # The script's four tasks would ask for more CPUs than the node has.
    flags = ["--source=.", "--image=lab.test/bash:1", "--cpu=0.1", "--stream-logs"]
    assert_learned(kube("submit", "--config=job.sbatch", *flags).stderr, 4)


POD_WITH_EVERYTHING = """
apiVersion: v1
kind: List
items:
- apiVersion: v1
  kind: ConfigMap
  metadata: {name: settings}
  data:
    RATE: "0.5"
    show.py: import json, os, sys; print('ARGS', json.dumps([*sys.argv[1:], len(os.environ['TOKEN'])]))
- {apiVersion: v1, kind: Secret, metadata: {name: login}, stringData: {token: hunter2-hunter2}}
- apiVersion: batch/v1
  kind: Job
  metadata: {name: whole}
  spec:
    completionMode: Indexed
    completions: 2
    parallelism: 2
    backoffLimit: 0
    template:
      spec:
        restartPolicy: Never
        containers:
        - name: main
          image: lab.test/python:3
          command: [python3, /conf/show.py, $(RATE), $(JOB_COMPLETION_INDEX), $$(RATE), $(UNSET), "it's $HOME"]
          env:
          - {name: RATE, valueFrom: {configMapKeyRef: {name: settings, key: RATE}}}
          - {name: TOKEN, valueFrom: {secretKeyRef: {name: login, key: token}}}
          volumeMounts: [{name: conf, mountPath: /conf}]
        - {name: sidecar, image: "lab.test/python:3", command: [sh, -c, "trap exit TERM; sleep 1000 & wait"]}
        volumes: [{name: conf, configMap: {name: settings}}]
"""
EXPECTED_ARGUMENTS = [["0.5", index, "$(RATE)", "$(UNSET)", "it's $HOME", 15] for index in "01"]


@pytest.mark.parametrize("place", ["local", pytest.param("kube", marks=pytest.mark.cluster)])
def test_a_list_with_a_config_map_a_secret_and_a_sidecar_runs_to_its_end(request, place):
    train = request.getfixturevalue(place)
    train.write("all.yaml", POD_WITH_EVERYTHING)
    result = train("run", "all.yaml", "--name=whole")
    assert sorted(printed(result.stdout, "ARGS")) == EXPECTED_ARGUMENTS
    assert "hunter2" not in result.stdout + result.stderr + train("status", "whole", "--format=json").stdout


@pytest.mark.cluster
def test_what_kubectl_get_prints_is_the_same_job_and_its_pvc_is_created(kube, namespace):
    copy_example(kube, "stdlib")
    written = kube.cwd / "job.yaml"
    written.write_text(written.read_text().replace("generateName: fit-line-", "name: fit-line"))
    kube("submit", "ours", "--config", written)
    assert namespace.get("pvc")[0]["spec"]["resources"] == {"requests": {"storage": "1Gi"}}
    kube.write("ours.yaml", namespace.kubectl("get", "job/ours", "-o=yaml"))
    assert "train rerun ours" in kube.refused("submit", "--config=ours.yaml")

    namespace.kubectl("create", "-f-", stdin=next(yaml.safe_load_all(written.read_text())))
    kube.write("got.yaml", namespace.kubectl("get", "job/fit-line", "-o=yaml"))
    got = kube.spec("--config=got.yaml", "--strict")
    assert got.pop("overlay") == {"spec": {"containers": [{"imagePullPolicy": "IfNotPresent"}]}}
    assert got == kube.spec("--config", written)


def test_an_ffdl_manifest_runs_on_ffdl_with_its_own_buckets(train, ffdl):
    copy_example(train, "stdlib")
    for bucket in ("points", "models"):
        (ffdl.folder / "buckets" / bucket).mkdir()
    del train.env["TRAIN_TARGET"]
    flags = ["--backend=ffdl", "--storage-endpoint=http://s3.svc.cluster.local"]
    assert_learned(train("run", "manifest.yml", *flags).stdout, 1)
    assert list((ffdl.folder / "buckets/models").glob("training-*/model.json"))


@pytest.mark.parametrize("service", ["batch_ai", "azure_ml"])
def test_a_batch_ai_job_runs_on_batch_ai_and_on_its_successor(request, train, files, service):
    request.getfixturevalue(service)
    train("cp", ROOT / "examples/stdlib/trainer", files.uri + "/trainer")
    flags = [f"--map=$AZ_BATCHAI_MOUNT_ROOT/share={files.uri}", *["--copy-storage-key"] * (service == "azure_ml")]
    assert_learned(train("run", ROOT / "examples/stdlib/job.json", "--name=j", *flags).stdout, 2)
    assert "model.json" in train("ls", files.uri + "/results/j/").stdout


def test_an_azure_ml_job_runs_on_azure_ml(train, azure_ml, files):
    copy_example(train, "stdlib")
    result = train("run", "azure-ml.yml", "--job-dir", files.uri + "/out", "--copy-storage-key")
    assert_learned(result.stdout, 2)
    assert "model.json" in train("ls", files.uri + "/out/model/").stdout


@pytest.mark.parametrize("backend", ["kubernetes", "kubeflow", "vertex", "azure-ml", "batch-ai", "ffdl"])
def test_a_file_that_train_rendered_points_to_rerun(train, backend):
    store = "s3://b" if backend == "ffdl" else "https://a.blob.core.windows.net/c"
    flags = ["--backend", backend, *BACKEND_FLAGS.get(backend, []), "--storage-endpoint=http://s3", "--image=i"]
    flags += ["--job-dir", store] * (backend in ("ffdl", "batch-ai"))
    train.write("ours", train("submit", "mine", *flags, "--shell=true", "--dry-run").stdout)
    assert "`train rerun mine`" in train.refused("submit", "--config=ours", "--dry-run=spec")


def test_the_reference_tfjob_keeps_its_meaning_once_its_duplicate_key_is_mended(train):
    [file] = kubernetes_files(train, "001")
    assert ":14: duplicate key 'template'" in train.refused("submit", "--config", file, "--dry-run=spec")
    lines = file.read_text().splitlines(keepends=True)
    file.write_text("".join(lines[:13] + lines[14:]))
    theirs = yaml.safe_load(file.read_text())

    [ours] = render(train, file, "kubeflow")
    assert (ours["kind"], ours["metadata"]["name"]) == (theirs["kind"], theirs["metadata"]["name"])
    [our_workers], [their_workers] = (job["spec"]["tfReplicaSpecs"].values() for job in (ours, theirs))
    for key in ("replicas", "restartPolicy"):
        assert our_workers[key] == their_workers[key]
    our_pod, their_pod = our_workers["template"], their_workers["template"]
    assert their_pod["metadata"]["annotations"].items() <= our_pod["metadata"]["annotations"].items()
    [their_container] = their_pod["spec"]["containers"]
    assert their_container.items() <= our_pod["spec"]["containers"][0].items()

    assert of_kind(render(train, file, "kubernetes", "--workload=job"), "Job")["spec"]["completions"] == 2
    assert render(train, file, "azure-ml")[0]["properties"]["resources"]["instanceCount"] == 2


@pytest.mark.parametrize("number", [0, 1])
def test_the_reference_jobs_for_gke_keep_their_meaning(train, number):
    file = kubernetes_files(train, "002")[number]
    their_job, *their_claims = yaml.safe_load_all(file.read_text())
    ours = render(train, file, "gke-tpu")
    our_job = of_kind(ours, "Job")
    assert our_job["metadata"]["name"] == their_job["metadata"]["name"]
    assert [each for each in ours if each["kind"] == "PersistentVolumeClaim"] == their_claims

    our_pod, their_pod = our_job["spec"]["template"], their_job["spec"]["template"]
    assert their_pod.get("metadata", {}).get("annotations", {}).items() <= our_pod["metadata"]["annotations"].items()
    assert our_pod["spec"]["restartPolicy"] == their_pod["spec"]["restartPolicy"]
    [our], [their] = our_pod["spec"]["containers"], their_pod["spec"]["containers"]
    assert our["image"] == their["image"]
    # The kubelet reads $$ as $.
    assert [word.replace("$$", "$") for word in our["command"]] == their["command"]
    assert variables_of(their).items() <= variables_of(our).items()
    assert our.get("resources", {}).get("limits") == their.get("resources", {}).get("limits")

    def claims_by_path(pod, container):
        volumes = {each["name"]: each.get("persistentVolumeClaim") for each in pod["spec"].get("volumes", [])}
        mounts = container.get("volumeMounts", [])
        return {each["mountPath"]: volumes[each["name"]] for each in mounts if volumes[each["name"]]}

    assert claims_by_path(our_pod, our) == claims_by_path(their_pod, their)
    assert their["image"] in json.dumps(render(train, file, "kubeflow"))
    assert their["image"] in json.dumps(render(train, file, "vertex"))


def assert_same_ffdl_job(ours, theirs):
    assert ours["name"] == theirs["name"]
    for key, default in {"gpus": 0, "cpus": 5, "learners": 1, "evaluation_metrics": None}.items():
        assert ours.get(key) == theirs.get(key, default)
    assert mebibytes(ours["memory"]) == mebibytes(theirs["memory"])
    [our_store], [their_store] = ours["data_stores"], theirs["data_stores"]
    for key in ("type", "training_data", "training_results", "connection"):
        assert our_store[key] == their_store[key]
    our_command, their_command = ours["framework"].pop("command"), theirs["framework"].pop("command")
    assert ours["framework"] == theirs["framework"]
    assert " ".join(their_command.rstrip(";").split()) in " ".join(our_command.replace("\\x24", "$").split())


def test_the_reference_ffdl_manifest_keeps_its_meaning(train):
    [file] = background(train, "003", r"^name: .*?command: [^\n]*")
    [ours] = render(train, file, "ffdl", "--show-secrets")
    assert_same_ffdl_job(ours, yaml.safe_load(file.read_text()))

    [container] = of_kind(render(train, file, "kubernetes"), "Job")["spec"]["template"]["spec"]["containers"]
    assert container["resources"]["requests"] == {"cpu": "4", "memory": "16000Mi"}
    assert variables_of(container)["DATA_DIR"] in [mount["mountPath"] for mount in container["volumeMounts"]]
    moved = ["--map=s3://nh-od-input=gs://in", "--job-dir=gs://out"]
    assert "/gcs/in" in json.dumps(render(train, file, "vertex", *moved))


def test_the_reference_batch_ai_job_keeps_its_meaning(train):
    file = background(train, "004", r"^\{$.*?^\}$")[1]
    theirs = json.loads(file.read_text())["properties"]
    share = "https://account.file.core.windows.net/ml"
    ours = render(train, file, "batch-ai", f"--cluster-mount={share}=afs")[0]["properties"]
    check_schema("batchai-2018-05-01", "JobBaseProperties", ours)
    for key in ("nodeCount", "stdOutErrPathPrefix"):
        assert ours[key] == theirs[key]
    assert ours["containerSettings"]["imageSourceRegistry"] == theirs["containerSettings"]["imageSourceRegistry"]

    script = train.spec("--config", file, "--backend=batch-ai", f"--cluster-mount={share}=afs")["command"][2]
    assert f'AZ_BATCHAI_INPUT_SCRIPT="{theirs["inputDirectories"][0]["path"]}"' in script
    assert f'AZ_BATCHAI_OUTPUT_DEFAULT="{theirs["outputDirectories"][0]["pathPrefix"]}/' in script
    assert script.endswith('python "$AZ_BATCHAI_INPUT_SCRIPT/hello-tf.py" -p')
    for backend in ("kubernetes", "azure-ml"):
        assert "--map '$AZ_BATCHAI_MOUNT_ROOT/afs=LOCATION'" in train.refused(
            "submit", "--config", file, "--backend", backend
        )
        assert "ml" in json.dumps(render(train, file, backend, "--strict", f"--map=$AZ_BATCHAI_MOUNT_ROOT/afs={share}"))


@pytest.mark.parametrize(("backend", "pattern"), [("ffdl", "*.yml"), ("batch-ai", "*.json")])
def test_real_files_render_for_their_own_backend_and_for_kubernetes_unless_they_need_mpi(train, backend, pattern):
    files = sorted(shared("cases/" + backend).glob(pattern))
    assert len(files) > 5
    for file in files:
        if re.search("horovod|mpi|chainer", file.name):
            assert "needs MPI" in train.refused("submit", "--config", file, "--dry-run=spec")
            continue
        theirs = yaml.safe_load(file.read_text())
        [ours] = render(train, file, backend, *["--show-secrets"] * (backend == "ffdl"))
        if backend == "ffdl":
            assert_same_ffdl_job(ours, theirs)
        else:
            check_schema("batchai-2018-05-01", "JobBaseProperties", ours["properties"])
            assert ours["properties"]["nodeCount"] == theirs["properties"]["nodeCount"]
        assert of_kind(render(train, file, "kubernetes"), "Job")
        for flags in (["--dry-run=spec"], ["--dry-run", "--backend", backend, *BACKEND_FLAGS.get(backend, [])]):
            result = train("submit", "--config", file, *flags)
            assert "EXAMPLE_SECRET_KEY" not in result.stdout + result.stderr


def test_a_skypilot_task_changes_only_its_copy_of_a_folder_or_file(local):
    local.write("configs/a.yaml", "first")
    local.write("b.txt", "second")
    local.write(
        "sky.yaml",
        """file_mounts: {/mnt/configs: ./configs, ~/b.txt: ./b.txt}
run: echo "read $(cat /mnt/configs/a.yaml ~/b.txt)" && rm /mnt/configs/a.yaml ~/b.txt
""",
    )
    assert "read firstsecond" in local("run", "sky.yaml").stdout
    assert (local.cwd / "configs/a.yaml").is_file()
    assert (local.cwd / "b.txt").is_file()


def test_srun_places_tasks_and_reads_options_as_slurm_does(local):
    local.write("sub/keep", "")
    local.write(
        "job.sbatch",
        """#!/bin/bash
#SBATCH -N 3 -n 4
ml purge
export HEAD=$(hostname)
srun --hint nomultithread --chdir sub --export=ALL,A=b sh -c 'echo "task $SLURM_PROCID $SLURM_NODEID $HEAD $A $(ls)"'
last=$(scontrol show hostnames | tail -n 1)
srun -w "$last" -n 1 sh -c 'echo "only $TRAIN_RANK"'
srun -N 1 -n 2 -K sh -c '[ $SLURM_PROCID = 1 ] && exit 3; exec sleep 600' || echo "step $?"
""",
    )
    log = local("run", "job.sbatch").stdout
    assert sorted(re.findall(r"task (\d \d) 127.0.0.1 b keep", log)) == ["0 0", "1 0", "2 1", "3 2"]
    assert re.findall(r"only \d|step \d", log) in (["only 2", "step 3"], ["step 3", "only 2"])
    assert "srun ignores --hint" in log
