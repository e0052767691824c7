"""Every kind of job waits in a Kueue queue, is admitted, and is preempted."""

import pytest

from support.objects import condition, is_being_deleted
from support.scenario import each_kind

pytestmark = pytest.mark.cluster


@each_kind("TrainJob")
def test_a_job_waits_for_quota_and_runs_again_after_a_preemption(job, queue):
    queue.take_quota()
    # Kueue drops an empty value when it writes a job back.
    job.submit("--env=EMPTY=")
    assert job.until_reason(f"Kueue queue {queue.name}")["state"] == "QUEUED"
    assert "when the queue has quota" in job.until_reason("insufficient unused quota for cpu", login="admin")["advice"]
    assert not job.pods()
    queue.free_quota()
    job.until_running()

    queue.take_quota()
    # A TFJob fails if it is resumed while even a stopped pod is left.
    old_pods = job.pods if job.kind == "TFJob" else job.live_pods
    job.until(lambda: not old_pods(), "its pods have stopped")
    assert job.until_reason(f"Kueue queue {queue.name}")["state"] == "QUEUED"
    queue.free_quota()
    job.until_running(starts=2)
    job.succeed()


@each_kind("PyTorchJob")
def test_a_job_that_is_admitted_again_while_it_still_saves_runs_again(job, queue, gates):
    job.submit(saving=gates.wait())
    if job.kind == "TFJob":
        job.assert_warned("a TFJob fails when a running pod is evicted")
        return
    job.until_running()
    queue.take_quota()
    job.until(lambda: gates.arrivals["gate"] == 2, "both replicas are saving")
    assert all(is_being_deleted(pod) for pod in job.live_pods())
    queue.free_quota()
    job.until(
        lambda: condition(queue.workload(), "Admitted") and not condition(job.object(), "Suspended"), "it resumes"
    )
    gates.open()
    job.until_running(starts=2)
    job.succeed()


@each_kind("Job")
def test_a_missing_queue_is_named_and_ends_the_wait(job, queue):
    assert "absent" in job.run("doctor", *job.flags, "--queue=absent", login="admin", code=3).stdout
    job.submit("--queue=absent")
    assert "--queue" in job.until_reason("LocalQueue absent doesn't exist", login="admin")["advice"]
    job.wait("--start-timeout=1", login="admin", code=1)
    status = job.status()
    assert status["state"] == "FAILED"
    assert "absent" in status["reason"]


@each_kind("Job")
def test_a_job_larger_than_the_whole_quota_is_not_told_to_wait(job, queue):
    job.submit("--cpu=100m")
    assert "when the queue has quota" not in job.until_reason("maximum capacity", login="admin")["advice"]
    job.cancel()
    job.wait(code=5)
    assert not job.pods()
