#pragma once

#include <map>
#include <optional>
#include <string>

#include "backends/slurm/login_node.hpp"
#include "core/base/clock.hpp"

namespace train::slurm {

// Commands that print the cluster's name. The controller is asked only once for each login node and
// SLURM_CONF. Nodes of two clusters may have one name, so their boot IDs count too.
std::string cluster_name_commands(LoginNode& node);

// What squeue has said of a job.
struct QueueEntry {
  std::string state;
  std::string reason;
  // By the cluster's clock.
  Time seen_at;
};

// The user's jobs, as the controller knows them. Each look loads it, so one serves all jobs, and for ever longer.
class Queue {
 public:
  // Both must outlive this.
  Queue(LoginNode& node, Clock& clock) : node_(node), clock_(clock) {}

  // Nothing if Slurm does not know the job now. `is_stopping` says that its run is over or about to be, so that it is
  // worth a look every few seconds until Slurm has ended or requeued it.
  std::optional<QueueEntry> find(const std::string& id, const std::string& folder_name, bool is_stopping);
  // After a cancel, what is known is out of date.
  void forget(const std::string& id, const std::string& folder_name);
  // Spares a look for a job that has just been submitted.
  void expect(const std::string& id, const std::string& folder_name);
  // Empty if Slurm does not say.
  const std::string& cluster_name();

 private:
  using Key = std::pair<std::string, std::string>;

  void look();

  LoginNode& node_;
  Clock& clock_;
  // With the folder, since a controller that has lost its state gives out the same IDs again.
  std::map<Key, QueueEntry> entries_;
  std::optional<std::string> cluster_name_;
  Milliseconds interval_{500};
  Deadline next_look_;
  Deadline next_urgent_look_;
};

}  // namespace train::slurm
