#include "cli/commands/common/command.hpp"

#include <fmt/format.h>

#include "cli/flags/common_flags.hpp"
#include "cli/gcloud/global_flags.hpp"

namespace train::cli {

const FlagList& global_flags() {
  static const auto kFlags =
      concatenate({{&kFlagsFile, &kFormat, &kVerbosity, &kHelp, &kHelpAll, &kVersion}, gcloud_global_flags()});
  return kFlags;
}

bool Command::takes(const Flag& flag) const { return includes(flags, flag) || includes(global_flags(), flag); }

bool Command::finds_jobs() const {
  return name == "list" || (!operands.empty() && operands.front().kind == Operand::Kind::job);
}

std::string Command::synopsis() const {
  std::string text(name);
  for (const auto& operand : operands) {
    const auto word = fmt::format("{}{}", operand.name, operand.repeats ? "..." : "");
    text += operand.optional ? fmt::format(" [{}]", word) : " " + word;
  }
  if (!trailing_words.empty()) text += fmt::format(" [-- {}]", trailing_words);
  return text;
}

}  // namespace train::cli
