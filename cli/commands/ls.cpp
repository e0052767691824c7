#include "cli/commands/commands.hpp"
#include "cli/commands/common/locations.hpp"
#include "cli/flags/common_flags.hpp"
#include "cli/output/format.hpp"
#include "core/base/unicode.hpp"
#include "core/storage/listing.hpp"

namespace train::cli {
namespace {

Value record_of(const Entry& entry) {
  const auto name = is_utf8(entry.name) ? entry.name : printable(entry.name);
  if (entry.is_folder) return Map{{"name", name + "/"}, {"size", Value()}};
  return Map{{"name", name}, {"size", static_cast<std::int64_t>(entry.size)}};
}

void run_ls(Invocation& invocation) {
  const Strings fields{"size", "name"};
  // Like ls, it gives a pipe only the names.
  const auto* default_format = invocation.terminal.is_terminal(Stream::out) ? "table" : "value(name)";
  const Format format(invocation.flags.get(kFormat, default_format), fields);
  const bool is_recursive = invocation.flags.is_on(kRecursive);
  const auto followed = is_recursive ? std::optional(Reach::Links::to_folders) : std::nullopt;
  Locations locations(invocation);
  const auto location = locations.resolve(invocation.operands[0], followed);

  List records;
  for (const auto& entry : list_location(invocation.context().stores, location, is_recursive)) {
    records.push_back(record_of(entry));
  }
  invocation.terminal.print(format.print(std::move(records), fields));
}

constexpr std::string_view kLsExamples = R"(
# Every file in the folder and its subfolders, with its size
train ls gs://b/od --recursive --format table
# What a job has saved
train ls job://mnist/)";

}  // namespace

Command ls_command() {
  return {.name = "ls",
          .summary = "List a folder in cloud storage, a PVC, a Slurm cluster or a job dir",
          .examples = kLsExamples,
          .operands = {{"URI"}},
          .flags = storage_flags(),
          .run = run_ls};
}

}  // namespace train::cli
