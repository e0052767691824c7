"""A failure names its replica and cause, for every kind of job, and also after restarts and evictions."""

import re

import pytest

from support.objects import is_being_deleted
from support.scenario import LOGINS, OPERATOR_KINDS, cases, each_kind, with_and_without_queue

pytestmark = pytest.mark.cluster


def assert_failed_with(job, pattern):
    job.until_ended()
    for login in LOGINS:
        status = job.status(login)
        assert status["state"] == "FAILED"
        assert re.search(pattern, status["reason"])
        assert status["startTime"]


def attach_client(job):
    """Only for a failure that leaves no trace on the cluster. All others are read after the job has ended."""
    client = job.train.start("submit", job.name, *job.submitted_flags, "--stream-logs")
    client.read_until("] up ", count=2)
    return client


def assert_exit_7_is_named(job):
    job.submit()
    job.until_running()
    client = attach_client(job) if job.kind == "TrainJob" else None
    culprit = f"{job.replica_name(1)} exited with code 7"
    job.replicas.exit(1, 7, every_time=True)
    if client:
        output = client.finish(code=1)
    else:
        job.until_ended()
        output = job.wait(code=1).stderr
        assert "last words of 1" in job.run("logs", job.name).stdout
        assert job.status()["replicas"][1]["exitCode"] == 7
    # In the verdict, not only in a line about a restart.
    assert re.search(f"failed: {culprit}", output)
    assert "last words of 1" in output
    assert_failed_with(job, culprit)
    if client:
        job.assert_warned("exit code and log")


@with_and_without_queue
@each_kind("JobSet")
def test_a_worker_that_exits_7_is_named(job, queue):
    # The controllers' messages quote the name, which must not be read as the cause.
    job.name = "deadline-test"
    job.limit_restarts(0)
    assert_exit_7_is_named(job)


@each_kind("TFJob", among=OPERATOR_KINDS)
def test_training_operator_1_9_3_keeps_the_pod_that_failed(job, operators):
    operators.training_operator.release = (1, 9, 3)
    assert_exit_7_is_named(job)


@with_and_without_queue
@each_kind()
def test_a_restart_lets_the_job_succeed(job, queue):
    # Kubernetes fails a TrainJob's Job as soon as its last restart has begun.
    job.limit_restarts(2 if job.kind == "TrainJob" else 1)
    job.submit()
    job.until_running()
    job.replicas.exit(1, 7)
    job.until_running(starts=2)
    job.succeed()
    assert job.replicas.starts[1] == 2


@with_and_without_queue
@each_kind("JAXJob", "TrainJob")
def test_the_culprit_is_named_once_restarts_are_used_up(job, queue):
    job.limit_restarts(1)
    assert_exit_7_is_named(job)
    assert job.replicas.starts[1] == 2 or job.kind == "TrainJob"


@with_and_without_queue
@cases("loss", ["evicted", "deleted"], quick=["evicted"])
@each_kind("JobSet")
def test_a_lost_pod_fails_the_job_and_is_named(job, queue, loss):
    job.limit_restarts(0)
    job.submit()
    job.until_running()
    # Of a Job's pods, the cluster records which one was evicted, but not which one somebody deleted.
    leaves_no_trace = job.kind == "TrainJob" or (job.kind, loss) == ("Job", "deleted")
    client = attach_client(job) if leaves_no_trace else None
    replica = job.replica_name(1)
    if loss == "evicted":
        job.evict()
    else:
        job.delete_pod()

    if queue and job.kind in ("PyTorchJob", "JAXJob", "XGBoostJob"):
        # What lets these survive a preemption lets them survive this too.
        job.until_running(starts=2)
        job.succeed()
        return
    if job.kind == "JAXJob":
        job.assert_warned("does not record which")
        replica = "a replica"
        # Until then the pod itself says which.
        job.until(lambda: not any(map(is_being_deleted, job.pods())), "the lost pod is gone")
    if client:
        client.finish(code=1)
    assert_failed_with(job, f"{replica} was evicted" if loss == "evicted" else f"{replica} .*its pod was deleted")


@with_and_without_queue
@each_kind("PyTorchJob")
def test_a_spot_job_survives_an_eviction(job, queue):
    job.submit("--spot")
    job.until_running()
    job.evict()
    if job.kind == "TFJob":
        job.assert_warned("a TFJob fails when a running pod is evicted")
        assert_failed_with(job, "worker-0 was evicted")
        return
    job.until_running(starts=2)

    job.delete_pod()
    if job.kind in ("Job", "JobSet"):
        # These can tell a deletion from an eviction, and it counts as a failure.
        assert_failed_with(job, "its pod was deleted")
        return
    job.until_running(starts=3)
    job.succeed()
