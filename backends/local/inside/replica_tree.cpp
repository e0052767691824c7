#include "backends/local/inside/replica_tree.hpp"

#include <algorithm>
#include <set>
#include <tuple>

namespace train::local {
namespace {

constexpr std::string_view kWordEnd{"\0", 1};

Path proc_folder(pid_t id) { return Path("/proc") / std::to_string(id); }

// Empty if it cannot be read.
std::string link_target(const Path& link) {
  std::error_code unreadable;
  return std::filesystem::read_symlink(link, unreadable);
}

StringMap variables_of(pid_t id) {
  StringMap variables;
  for (const auto& entry : split(read_process_file(id, "environ"), kWordEnd)) {
    if (auto variable = split_once(entry, "=")) variables.insert(std::move(*variable));
  }
  return variables;
}

bool has_file_open(pid_t id, const std::string& path) {
  const auto descriptors = proc_folder(id) / "fd";
  try {
    const auto is_that_file = [&](const std::string& name) { return link_target(descriptors / name) == path; };
    return std::ranges::any_of(list_folder(descriptors), is_that_file);
  } catch (const Error&) {
    return false;
  }
}

std::vector<ProcessInfo> processes_by_age() {
  std::vector<ProcessInfo> processes;
  for (const pid_t id : process_ids()) {
    if (const auto process = read_process(id)) processes.push_back(*process);
  }
  std::ranges::sort(processes, {},
                    [](const ProcessInfo& process) { return std::tuple(process.start_time, process.id); });
  return processes;
}

// The process group of `leader`, and all that its members have started.
std::vector<ProcessInfo> family_of(pid_t leader, const std::vector<ProcessInfo>& by_age) {
  std::vector<ProcessInfo> family;
  std::set<pid_t> ids;
  for (const auto& process : by_age) {
    if (process.group != leader && !ids.contains(process.parent)) continue;
    family.push_back(process);
    ids.insert(process.id);
  }
  return family;
}

// By the variables of its processes. Empty if none of them has those.
std::string replica_name_of(const std::vector<ProcessInfo>& family) {
  for (const auto& process : family) {
    const auto variables = variables_of(process.id);
    if (variables.contains("TRAIN_ROLE"))
      return lookup(variables, "TRAIN_ROLE") + "-" + lookup(variables, "TRAIN_INDEX");
  }
  return {};
}

bool is_launcher(pid_t id, const JobFolder& folder) {
  const auto words = split(read_process_file(id, "cmdline"), kWordEnd);
  std::error_code missing;
  return words.size() > 1 && std::filesystem::equivalent(words[1], folder.launcher(), missing);
}

}  // namespace

std::vector<ProcessInfo> replica_processes(const JobFolder& folder, const ReplicaStatus& replica) {
  const auto control = real_path(folder.control());
  const auto recorded_id = to_integer(replica.native_id);
  const auto processes = processes_by_age();
  std::vector<std::vector<ProcessInfo>> nameless;
  for (const auto& process : processes) {
    if (process.id != process.group || process.id != recorded_id.value_or(process.id)) continue;
    // An ID may have passed to another process. A replica's parent is the supervisor, which reads the control FIFO.
    if (!has_file_open(process.parent, control)) continue;

    auto family = family_of(process.id, processes);
    if (recorded_id) return family;

    // An earlier release has recorded no IDs.
    const auto name = replica_name_of(family);
    if (name == replica.replica.name()) return family;
    if (name.empty()) nameless.push_back(std::move(family));
  }
  return nameless.size() == 1 ? nameless.front() : std::vector<ProcessInfo>();
}

std::optional<ProgramContext> find_program_context(const JobFolder& folder, const std::vector<ProcessInfo>& processes) {
  std::optional<ProgramContext> without_variables;
  for (const auto& process : processes) {
    // /proc shows the variables that a process was started with, so not those that the launcher has set since.
    if (is_launcher(process.id, folder)) continue;
    ProgramContext context{.folder = link_target(proc_folder(process.id) / "cwd")};
    if (context.folder.empty()) continue;

    auto variables = variables_of(process.id);
    if (variables.contains("TRAIN_RANK")) {
      context.variables = std::move(variables);
      return context;
    }
    if (!without_variables) without_variables = context;
  }
  return without_variables;
}

}  // namespace train::local
