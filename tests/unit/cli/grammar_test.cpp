#include "cli/grammar.hpp"
#include "unit/support/testing.hpp"

namespace train::cli {

TEST_CASE("no two flags share a name or a letter") {
  const auto& table = grammar().flags();
  for (const auto& command : grammar().commands()) {
    for (const auto* flag : concatenate({command.flags, global_flags()})) {
      CAPTURE(command.name, flag->name);
      CHECK(table.find(flag->name).flag->help == flag->help);
      if (flag->short_name != '\0') CHECK(table.find_short(flag->short_name)->name == flag->name);
    }
  }
}

TEST_CASE("the words that may follow are those of the routes") {
  CHECK(grammar().words_after({"target"}) == Strings{"add", "list", "show", "use", "remove"});
  CHECK(grammar().words_after({"ai-platform"}) == Strings{"jobs", "local"});
  CHECK(grammar().words_after({"status"}).empty());
}

}  // namespace train::cli
