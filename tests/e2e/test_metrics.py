"""`train metrics`, from each source and on each backend."""

import csv

import pytest

from support.cli import printed
from support.cluster import framework_python
from support.places import PLACES
from support.trainers import KERAS, write_bowl


@pytest.fixture(params=PLACES)
def place(request):
    with request.param(request) as chosen:
        yield chosen


def curve(train, name, metric, *flags):
    return [(report["step"], report["value"]) for report in train.json("metrics", name, "--metric", metric, *flags)]


def test_the_hypertune_file_becomes_a_curve_and_stays_out_of_the_log(train, place):
    streamed = train("submit", "j", *write_bowl(train), "--stream-logs").stderr
    assert curve(train, "j", "score") == [(1, 6), (2, 5), (3, 4)]
    for log in (streamed, train("logs", "j").stdout):
        assert "TRIAL" in log
        assert "global_step" not in log


def test_a_node_that_was_prepared_beforehand_collects_too(train, batch_ai):
    train("submit", "j", *write_bowl(train), "--setup=true", "--wait")
    assert curve(train, "j", "score") == [(1, 6), (2, 5), (3, 4)]


def test_printed_metrics_come_from_the_lowest_rank_that_has_them(local):
    text = 'echo "step=5 loss=$TRAIN_RANK.5 only_$TRAIN_RANK=1e-3"; echo "step=6, loss = nan"'
    local("submit", "j", "--nodes=2", "--success=all", "--shell", text, "--wait")
    assert curve(local, "j", "loss") == [(5, 0.5), (6, "nan")]
    assert curve(local, "j", "loss", "--replica=worker")[0] == (5, 1.5)
    rows = list(csv.DictReader(local("metrics", "j", "--format=csv").stdout.splitlines()))
    assert [(row["metric"], row["value"]) for row in rows[2:]] == [("only_0", "0.001"), ("only_1", "0.001")]
    assert "did you mean loss?" in local.refused("metrics", "j", "--metric=los", code=3)


def test_a_curve_is_drawn_with_a_log_scale_if_it_needs_one(local):
    local("submit", "j", "--shell=for n in 0 1 2 3 4; do echo loss=1e-$n; done", "--wait")
    title, *chart = local("metrics", "j").stdout.splitlines()
    assert title == "loss: 0.0001 at step 5 (min 0.0001, max 1; log scale)"
    assert [line.split()[0] for line in chart if "┤" in line] == ["1", "0.1", "0.01", "0.001", "0.0001"]
    assert chart[-1].split() == ["step", "1", "2", "3", "4", "5"]


def test_a_record_does_not_break_the_line_that_it_falls_into(local):
    write_bowl(local)
    local.write(
        "code/half.py",
        "import hypertune, time\nprint('one', end=' ', flush=True)\n"
        "hypertune.HyperTune().report_hyperparameter_tuning_metric('m', 1)\ntime.sleep(0.3)\nprint('line')",
    )
    local("submit", "j", "--source=code", "--script=code/half.py", "--wait")
    assert local("logs", "j").stdout == "one line\n"


def test_no_report_is_lost_when_each_overwrites_the_last(local):
    write_bowl(local)
    report = "hypertune.HyperTune().report_hyperparameter_tuning_metric('m', step, step)"
    local.write("code/fast.py", f"import hypertune\nfor step in range(500): {report}")
    local("submit", "j", "--source=code", "--script=code/fast.py", "--wait")
    assert curve(local, "j", "m") == [(step, step) for step in range(500)]


def test_the_collector_passes_on_the_exit_code_and_one_sigterm(local, gates):
    local("submit", "bad", "--metrics-dir=logs", "--shell=exit 7", "--wait", code=1)
    assert local.json("status", "bad")["replicas"][0]["exitCode"] == 7

    local.write(
        "a.py", "import signal, time\nsignal.signal(15, lambda *_: print('TERM'))\nprint('ready')\ntime.sleep(2)"
    )
    process = local.start("submit", "j", "--metrics-dir=logs", "--script=a.py", "--stream-logs")
    process.read_until("ready")
    local("cancel", "j")
    assert process.finish(5).count("TERM") == 1


@pytest.mark.cluster
@pytest.mark.servers
def test_metrics_outlive_a_job_that_kept_its_logs(kube, s3):
    job_dir = f"--job-dir={s3.uri}/run"
    kube("submit", "j", *write_bowl(kube), "--keep-logs", job_dir, "--wait")
    kube("delete", "j")
    assert curve(kube, "j", "score", job_dir) == [(1, 6), (2, 5), (3, 4)]


@pytest.mark.frameworks
def test_event_files_in_the_job_dir_are_read(local):
    local.write("fit.py", KERAS)
    logs = local.cwd / "out"
    flags = ["--script=fit.py", "--python", framework_python("tensorflow"), "--job-dir", logs, "--stream-logs"]
    [[_, last]] = printed(local("submit", "j", *flags, "--", "--logs", logs).stderr, "LAST")
    reports = curve(local, "j", "val_loss")
    assert [step for step, _ in reports] == [0, 1, 2, 3]
    assert reports[-1][1] == pytest.approx(last)
    assert curve(local, "j", "train/epoch_loss") != reports
