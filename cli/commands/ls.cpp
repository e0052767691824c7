#include "cli/commands/common/command.hpp"
#include "cli/flags/common_flags.hpp"
#include "cli/output/format.hpp"
#include "cli/commands/common/storage_location.hpp"
#include "core/base/unicode.hpp"
#include "core/storage/copy_tree.hpp"

namespace train::cli {
namespace {

void run_ls(Call& call) {
  const Strings fields{"size", "name"};
  const Format format(call.get(kFormat, Terminal::is_terminal(Stream::out) ? "table" : "value(name)"), fields);
  StorageSession session(call);
  List records;
  for (const auto& entry : list_location(session.stores(), session.mapped(call.operands[0]), call.is_on(kRecursive))) {
    const auto name = is_utf8(entry.name) ? entry.name : printable(entry.name);
    records.emplace_back(Map{{"name", entry.is_folder ? name + "/" : name},
                             {"size", entry.is_folder ? Value() : Value(static_cast<std::int64_t>(entry.size))}});
  }
  call.terminal.print(format.print(std::move(records), fields));
}

}  // namespace

Command ls_command() {
  return {"ls", "URI", "List a folder in a store", R"(
# Every file below, with its size
train ls gs://b/od --recursive --format table)", {Group::login}, {"target", "map", "recursive"}, run_ls};
}

}  // namespace train::cli
