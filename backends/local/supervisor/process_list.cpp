#include "backends/local/supervisor/process_list.hpp"

#include <string>

#include "core/base/error.hpp"
#include "core/os/files.hpp"
#include "core/os/paths.hpp"

namespace train::local {

std::vector<pid_t> process_ids() {
  std::vector<pid_t> ids;
  for (const auto& name : list_folder("/proc")) {
    const auto id = to_integer(name);
    if (id) ids.push_back(static_cast<pid_t>(*id));
  }
  return ids;
}

std::optional<ProcessInfo> read_process(pid_t id) {
  // "PID (COMMAND) STATE PARENT ...", where the command may hold any character.
  // https://man7.org/linux/man-pages/man5/proc_pid_stat.5.html
  constexpr std::size_t kStateField = 0;
  constexpr std::size_t kParentField = 1;
  constexpr std::size_t kGroupField = 2;
  constexpr std::size_t kFirstCpuField = 11;
  constexpr std::size_t kLastCpuField = 14;
  constexpr std::size_t kStartField = 19;
  const auto stat = read_process_file(id, "stat");
  const auto after_command = trim(stat.substr(stat.rfind(')') + 1));
  const auto fields = split(after_command, " ");
  if (fields.size() <= kStartField) return std::nullopt;

  const auto number = [&](std::size_t field) { return to_integer(fields[field]).value_or(0); };
  ProcessInfo process{.id = id,
                      .parent = static_cast<pid_t>(number(kParentField)),
                      .group = static_cast<pid_t>(number(kGroupField)),
                      .has_exited = fields[kStateField] == "Z",
                      .start_time = number(kStartField)};
  for (auto field = kFirstCpuField; field <= kLastCpuField; ++field) process.cpu_time += number(field);
  return process;
}

std::string read_process_file(pid_t id, const std::string& name) {
  try {
    return read_file("/proc/" + std::to_string(id) + "/" + name);
  } catch (const Error&) {
    return {};
  }
}

}  // namespace train::local
