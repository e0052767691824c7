"""A job that `cancel` reported as cancelled never runs again, whatever its kind and whenever it was cancelled."""

import time

import pytest

from support.objects import JOB, RESOURCE_QUOTA, SERVICE_ACCOUNT, condition
from support.scenario import LOGINS, OPERATOR_KINDS, cases, each_kind, with_and_without_queue

pytestmark = pytest.mark.cluster
each_login = cases("login", LOGINS, quick=["user"])


def assert_stays_cancelled(job):
    job.assert_never_runs_again()
    job.wait(code=5)
    assert job.status()["state"] == "CANCELLED"


@each_kind()
def test_while_it_runs(job):
    job.submit()
    job.until_running()
    job.cancel()
    assert_stays_cancelled(job)
    assert job.status()["startTime"]


@each_kind()
def test_right_after_the_submit(job):
    job.submit()
    job.cancel()
    assert_stays_cancelled(job)


@with_and_without_queue
@each_kind("TFJob")
def test_right_after_a_submit_that_no_node_fits(job, queue):
    job.submit("--node-selector=pool=none")
    job.until(lambda: len(job.pods()) == 2, "it has pods")
    if job.kind in OPERATOR_KINDS:
        # However slow this machine is, the operator must see the cancel before the job is a second old.
        job.until(lambda: job.object().get("status", {}).get("startTime"), "it has a start time")
        soon = time.strftime("%Y-%m-%dT%H:%M:%SZ", time.gmtime(time.time() + 20))
        job.objects.write("PATCH", job.objects.path(job.object()) + "/status", {"status": {"startTime": soon}})
    job.cancel()
    assert_stays_cancelled(job)


@with_and_without_queue
@each_kind()
def test_while_its_pods_are_refused(job, queue):
    job.submit("--k8s-service-account=late")
    job.until_reason("its pods cannot be created", login="admin")
    job.cancel()
    job.objects.create(SERVICE_ACCOUNT, "late")
    assert_stays_cancelled(job)
    assert not job.replicas.starts


@each_kind("JAXJob")
def test_while_a_quota_lets_only_one_of_its_pods_run(job):
    quota = job.objects.create(RESOURCE_QUOTA, "pods", spec={"hard": {"pods": "1"}})
    job.until(lambda: job.objects.get(RESOURCE_QUOTA, "pods")["status"].get("used"), "the quota applies")
    job.submit()
    job.until(job.pods, "it has a pod")
    job.cancel()
    job.until(lambda: not job.live_pods(), "its pod has ended")
    job.objects.delete(quota)
    assert_stays_cancelled(job)


@with_and_without_queue
@each_kind("JobSet", among=["JobSet"])
def test_while_a_job_set_restarts(job, queue, gates):
    # The replica that is left keeps its Job from being marked as failed until it has saved.
    job.submit("--no-chief", "--max-restarts=3", saving=gates.wait())
    job.until_running()
    job.replicas.exit(1, 7)
    job.until(lambda: any(condition(each, "FailureTarget") for each in job.objects.list(JOB)), "its Job is failing")
    job.cancel()
    gates.open()
    assert_stays_cancelled(job)
    assert job.replicas.starts == {0: 1, 1: 1}


@each_login
@each_kind()
def test_in_a_queue_right_after_the_submit(job, queue, login):
    job.submit()
    job.cancel(login=login)
    assert_stays_cancelled(job)


@each_login
@each_kind("JobSet")
def test_in_a_queue_while_it_waits(job, queue, login):
    queue.take_quota()
    job.submit()
    job.until(queue.workload, "it has a Workload")
    job.cancel(login=login)
    assert_stays_cancelled(job)
    assert not job.replicas.starts


@each_login
@each_kind("TrainJob")
def test_in_a_queue_while_it_runs(job, namespace, queue, login):
    job.submit("--job-dir=/tmp/out")
    job.until_running()
    namespace.until_jobs_settle()
    job.cancel(login=login)
    assert_stays_cancelled(job)
    assert job.replicas.starts == {0: 1, 1: 1}


@each_login
@each_kind()
def test_in_a_queue_after_it_was_preempted(job, queue, login):
    job.submit()
    job.until_running()
    queue.take_quota()
    job.cancel(login=login)
    assert_stays_cancelled(job)
    assert job.replicas.starts == {0: 1, 1: 1}


@each_kind("Job")
def test_in_a_queue_and_it_still_reaches_its_ttl(job, queue):
    queue.take_quota()
    job.submit("--ttl=2s")
    if job.kind == "TrainJob":
        job.assert_warned("--ttl is ignored")
        return
    job.until(queue.workload, "it has a Workload")
    job.cancel()
    job.until(lambda: not job.object(), "the job is gone", seconds=60)
    assert not job.replicas.starts
