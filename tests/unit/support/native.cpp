#include "unit/support/native.hpp"

#include "core/document/document.hpp"
#include "core/document/json.hpp"
#include "unit/support/command_line.hpp"
#include "unit/support/testing.hpp"

namespace train::cli {

void check_conversion(const Conversion& conversion, const std::string& file_name) {
  TestShell shell;
  shell.sandbox.write(file_name, conversion.file);
  Strings words{"submit", "--dry-run=spec", "--config", file_name};
  append(words, conversion.flags);
  const auto outcome = shell.run(words);

  CAPTURE(conversion.file, outcome.out, outcome.err);
  REQUIRE(outcome.exit_code == (conversion.is_refused ? 2 : 0));
  CHECK(contains(outcome.err, conversion.message));
  CHECK_FALSE(contains(outcome.out + outcome.err, "hunter2"));
  if (conversion.is_refused) return;

  const auto job = parse_document(outcome.out, "out");
  const auto expected = parse_document(conversion.job, "expected");
  for (const auto& [key, value] : expected.members()) CHECK(to_json(job[key]) == to_json(value));
  CHECK(contains(join(job["command"].texts(), " ") + job["shell"].text(), conversion.command));
}

}  // namespace train::cli
