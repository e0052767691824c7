#include "backends/common/inside/start_report.hpp"

#include "core/base/text.hpp"

namespace train {

std::optional<StartReport> take_start_report(std::string& output) {
  const auto start = output.find("train-exec ");
  const auto end = output.find('\n', start);
  if (end == std::string::npos) return std::nullopt;

  // A terminal ends the line with a carriage return too.
  const auto words = split(trim(output.substr(start, end - start)), " ");
  output.erase(0, end + 1);
  return StartReport{.process = words.size() > 1 ? to_integer(words[1]).value_or(0) : 0,
                     .has_program_variables = !contains(words, "no-variables"),
                     .has_command = !contains(words, "no-command")};
}

}  // namespace train
