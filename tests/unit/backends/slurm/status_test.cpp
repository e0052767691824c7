#include "backends/slurm/status.hpp"

#include "unit/support/testing.hpp"

namespace train::slurm {
namespace {

// `lines` are as reading_script prints them.
JobStatus status_from(const std::string& lines, const std::optional<QueueEntry>& entry = std::nullopt) {
  const auto jobs = parse_job_files(
      "j/job.json:{\"version\":1,\"name\":\"j\",\"roles\":\"chief:1,worker:1\",\"createTime\":1800000000}\nj/id:7\n" +
      lines);
  return read_status(jobs.at("j"), entry, Time());
}

}  // namespace

TEST_CASE("the rank that failed by itself is named, and not one that Slurm then stopped") {
  const auto job = status_from(
      "j/ended:1800000009 failed\n"
      "j/attempts/1/chief-0.start:1800000001 node1\nj/attempts/1/worker-0.start:1800000001 node2\n"
      "j/attempts/1/chief-0.exit:1800000004.5 143 stopped\nj/attempts/1/worker-0.exit:1800000005.5 7 \n");
  CHECK(job.state == State::failed);
  CHECK(job.reason == "worker-0 exited with code 7");
  CHECK_FALSE(job.replicas.at(0).exit_code);
  CHECK(job.replicas.at(1).node == "node2");
}

TEST_CASE("of a job that Slurm has forgotten, its last words tell the end") {
  const std::string forgotten = "j/slurm-state:1800000009 FORGOTTEN\n";
  const std::string last_words = "j/slurm.out:slurmstepd: error: *** JOB 7 ON node1 CANCELLED AT 2027-01-15T08:00:00";
  CHECK(status_from(forgotten + last_words + " DUE TO TIME LIMIT ***\n").reason == "it reached its time limit");
  CHECK(status_from(forgotten + last_words + " ***\n").state == State::cancelled);
  CHECK(contains(status_from(forgotten).reason, "left no result"));
}

TEST_CASE("a pending job says why in plain words, and an unknown reason is passed on") {
  const auto pending = [](const std::string& reason) {
    return status_from("", QueueEntry{.state = "PENDING", .reason = reason});
  };
  CHECK(pending("Resources").state == State::queued);
  CHECK(contains(pending("AssocGrpGRES").reason, "a quota of its account"));
  CHECK(contains(pending("QOSMaxWallDurationPerJobLimit").reason, "more than one job may have"));
  CHECK(contains(pending("QOSMinGRES").reason, "less than its QOS requires"));
  for (const auto* reason : {"QOSMinGRES", "AssocMaxCpuPerNode"}) CHECK(pending(reason).stuck);
  CHECK(contains(pending("QOSNotAllowed").reason, "does not allow its QOS"));
  CHECK_FALSE(pending("QOSMaxNodePerUserLimit").stuck);
  CHECK(contains(pending("SomethingNew").reason, "SomethingNew"));
}

TEST_CASE("a preempted job is over only if Slurm will not requeue it") {
  const QueueEntry preempted{.state = "PREEMPTED"};
  CHECK(is_over(preempted, {.job = Map{{"requeues", false}}}));
  CHECK_FALSE(is_over(preempted, {.job = Map{{"requeues", true}}}));
}

}  // namespace train::slurm
