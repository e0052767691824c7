#include "unit/support/command_line.hpp"
#include "unit/support/testing.hpp"

namespace train::cli {

TEST_CASE("a hint repeats the flags that locate the service, and no others") {
  TestShell shell;
  shell.transport.otherwise([](const SentRequest&) { return Response{.status = 200, .body = R"({"models": []})"}; });
  const auto outcome = shell.run({"status", "x", "--backend=ffdl", "--ffdl-url=http://ffdl.test", "--ffdl-user=me too",
                                  "--storage-endpoint=http://s3.test", "--namespace=other", "--format=json"});
  CAPTURE(outcome.err);
  CHECK(outcome.exit_code == 3);
  CHECK(contains(outcome.err, "`train list --backend ffdl --ffdl-url http://ffdl.test --ffdl-user 'me too'`"));
}

TEST_CASE("another backend's setting is reported as ignored") {
  TestShell shell;
  Strings arguments{"submit", "a", "--dry-run", "--backend=local", "--shell=x", "--namespace=n"};
  CHECK(contains(shell.run(arguments).err, "warning: backend local ignores --namespace"));
  arguments.emplace_back("--strict");
  CHECK(shell.run(arguments).exit_code == 2);
}

}  // namespace train::cli
