#include "backends/slurm/queue.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "backends/slurm/job_files.hpp"
#include "core/os/paths.hpp"

namespace train::slurm {
namespace {

// squeue makes three requests, and with this no minute has more than two looks.
constexpr Seconds kLongestQueueInterval{32};

// The folder comes last, since it may hold a bar.
constexpr const char* kQueueScript = "date +%s && squeue --noheader --me --all --states=all --format='%i|%T|%r|%Z'";

}  // namespace

std::string cluster_name_commands(LoginNode& node) {
  return fmt::format(R"sh({{ read -r host </proc/sys/kernel/hostname; read -r boot </proc/sys/kernel/random/boot_id
  known={}/$host-$boot$SLURM_CONF/cluster
  [ -s "$known" ] || {{ mkdir -p "${{known%/*}}" && scontrol show config | sed -n 's/^ClusterName *= *//p' >"$known"; }}
  read -r cluster <"$known"; echo "$cluster"; }} 2>/dev/null)sh",
                     shell_quote(node.path_of("login-nodes")));
}

std::optional<QueueEntry> Queue::find(const std::string& id, const std::string& folder_name, bool is_stopping) {
  const Key key{id, folder_name};
  const auto known = entries_.find(key);
  const bool is_urgent =
      is_stopping && known != entries_.end() && (known->second.state != "PENDING" || known->second.reason.empty());
  if (known == entries_.end() || next_look_.passed() || (is_urgent && next_urgent_look_.passed())) look();
  const auto found = entries_.find(key);
  return found == entries_.end() ? std::nullopt : std::optional(found->second);
}

void Queue::forget(const std::string& id, const std::string& folder_name) { entries_.erase({id, folder_name}); }

void Queue::expect(const std::string& id, const std::string& folder_name) {
  entries_[{id, folder_name}] = {.state = "PENDING"};
  if (next_look_.passed()) next_look_ = Deadline(clock_, interval_);
}

const std::string& Queue::cluster_name() {
  if (!cluster_name_) cluster_name_ = trim(node_.run(cluster_name_commands(node_)).output);
  return *cluster_name_;
}

void Queue::look() {
  constexpr std::size_t kFields = 4;
  const auto lines =
      split(node_.require(node_.unset_command({"SQUEUE_"}) + kQueueScript, "ask Slurm for its jobs"), "\n");
  const auto now = parse_epoch(lines.front()).value_or(Time());
  entries_.clear();
  for (const auto& line : lines) {
    const auto fields = split(line, "|");
    if (fields.size() < kFields) continue;
    // The parts of a heterogeneous job are 17+0, 17+1 and so on.
    const auto [id, part] = cut(fields[0], "+");
    if (part.empty() || part == "0")
      entries_[{id, base_name(fields.back())}] = {.state = fields[1], .reason = fields[2], .seen_at = now};
  }

  interval_ = std::min<Milliseconds>(interval_ * 2, kLongestQueueInterval);
  next_look_ = Deadline(clock_, interval_);
  next_urgent_look_ = Deadline(clock_, std::min<Milliseconds>(interval_, Seconds(2)));
}

}  // namespace train::slurm
