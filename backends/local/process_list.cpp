#include "backends/local/process_list.hpp"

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
  std::string stat;
  try {
    stat = read_file("/proc/" + std::to_string(id) + "/stat");
  } catch (const Error&) {
    return std::nullopt;
  }

  // "PID (COMMAND) STATE PARENT ...", where the command may hold any character.
  // https://man7.org/linux/man-pages/man5/proc_pid_stat.5.html
  constexpr std::size_t kStateField = 0;
  constexpr std::size_t kParentField = 1;
  const auto after_command = trim(stat.substr(stat.rfind(')') + 1));
  const auto fields = split(after_command, " ");
  if (fields.size() <= kParentField) return std::nullopt;
  return ProcessInfo{.parent = static_cast<pid_t>(to_integer(fields[kParentField]).value_or(0)),
                     .has_exited = fields[kStateField] == "Z"};
}

}  // namespace train::local
