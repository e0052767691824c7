#include "backends/slurm/wait_reasons.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <array>

namespace train::slurm {
namespace {

struct WaitReason {
  // A part of Slurm's word for it.
  std::string_view sign;
  std::string_view meaning;
  std::string_view advice;
  bool is_stuck = false;
};

// The first that fits counts.
constexpr auto kWaitReasons = std::to_array<WaitReason>({
    {"PartitionTimeLimit", "it asks for more time than its partition allows",
     "lower --max-run-time, or choose another --partition", true},
    {"PartitionNodeLimit", "it asks for a number of nodes that its partition does not allow",
     "change --nodes, or choose another --partition", true},
    {"PartitionConfig", "it asks for more than its partition has", "ask for less, or choose another --partition", true},
    {"BadConstraints", "no nodes have what it asks for", "`sinfo -o '%P %c %m %G %f'` shows what they have", true},
    {"DependencyNeverSatisfied", "the job that it depends on has failed", "", true},
    {"InvalidAccount", "its account is not valid", "give another --slurm-account", true},
    {"InvalidQOS", "its QOS is not valid", "give another --qos", true},
    {"PerJob", "it asks for more than one job may have", "ask for less, or choose another --qos or --slurm-account",
     true},
    {"PerNode", "it asks for more than a job may have on one node",
     "ask for less, or choose another --qos or --slurm-account", true},
    {"QOSMin", "it asks for less than its QOS requires",
     "ask for more, as with --gpu, or choose another --qos or --partition", true},
    // Not stuck, since another of its partitions may allow it.
    {"QOSNotAllowed", "its partition does not allow its QOS", "choose another --qos or --partition"},
    {"AccountNotAllowed", "its partition does not allow its account", "choose another --slurm-account or --partition"},
    {"QOS", "a quota of its QOS is used up", "it starts when other jobs have ended"},
    {"Assoc", "a quota of its account is used up", "it starts when other jobs have ended"},
    {"Priority", "jobs with a higher priority are ahead of it", ""},
    {"Resources", "the nodes that it needs are busy", ""},
    {"NodeNotAvail", "a node that it needs is down, drained or reserved",
     "before a maintenance, a shorter --max-run-time may let it start"},
    {"Nodes required", "the nodes that it needs are down, drained or reserved", ""},
    {"Dependency", "it waits for another job", ""},
    {"JobHeld", "it is held", "`scontrol release` lets it go, unless an administrator holds it"},
    {"Partition", "its partition is not open", ""},
});

}  // namespace

void explain_wait(const std::string& reason, bool is_requeued, JobStatus& job) {
  job.state = State::queued;
  if (reason == "BeginTime") {
    job.reason = is_requeued ? "Slurm has requeued it, as after a preemption, and starts it again after a pause"
                             : "its start time has not come";
    return;
  }
  if (reason.empty() || reason == "None") return;

  const auto* known =
      std::ranges::find_if(kWaitReasons, [&](const WaitReason& each) { return contains(reason, each.sign); });
  if (known == kWaitReasons.end()) {
    job.reason = "Slurm gives the reason " + reason;
    return;
  }
  job.reason = fmt::format("{} ({})", known->meaning, reason);
  job.advice = known->advice;
  job.stuck = known->is_stuck;
}

}  // namespace train::slurm
