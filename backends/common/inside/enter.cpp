#include "backends/common/inside/enter.hpp"

#include <fmt/format.h>

#include "core/os/terminal_mode.hpp"

namespace train {
namespace {

constexpr const char* kEnterScript =
#include "backends/common/inside/enter.sh.inc"
    ;

}  // namespace

Strings through_enter_script(const ReplicaCommand& command, const std::string& work_folder,
                             const std::string& report_file) {
  Strings words{"/bin/sh", "-c", kEnterScript, "sh", work_folder, report_file};
  if (command.has_terminal) {
    const auto size = window_size(command.input);
    append(words, {std::to_string(size.rows), std::to_string(size.columns)});
  } else {
    append(words, {"", ""});
  }
  for (const auto& [name, value] : command.variables) words.push_back(join({name, value}, "="));
  words.emplace_back("--");
  append(words, command.words);
  return words;
}

Strings stop_command(std::int64_t process, const Error& cause) {
  const auto* signal = cause.kind() == ErrorKind::interrupted ? "INT" : "HUP";
  return {"/bin/sh", "-c", fmt::format("kill -{0} -{1} || kill -{0} {1}", signal, process)};
}

}  // namespace train
