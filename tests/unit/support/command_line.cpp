#include "unit/support/command_line.hpp"

#include "cli/app.hpp"
#include "core/document/document.hpp"
#include "core/os/files.hpp"
#include "unit/support/catch.hpp"

namespace train::cli {

Outcome TestShell::run(const Strings& arguments) {
  const auto out = File::temporary();
  const auto err = File::temporary();
  Terminal terminal(out.descriptor(), err.descriptor());
  const int exit_code = cli::run(arguments, {.terminal = terminal, .transport = transport, .clock = clock});
  return {.exit_code = exit_code, .out = out.read_at(0, out.size()), .err = err.read_at(0, err.size())};
}

Value TestShell::spec(const Strings& arguments) {
  Strings words{"submit", "--dry-run=spec"};
  append(words, arguments);
  const auto outcome = run(words);
  INFO(outcome.err);
  REQUIRE(outcome.exit_code == 0);
  return parse_document(outcome.out, "stdout");
}

}  // namespace train::cli
