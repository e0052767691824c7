#include "cli/targets/target_file.hpp"
#include "core/os/paths.hpp"
#include "unit/support/sandbox.hpp"
#include "unit/support/testing.hpp"

namespace train::cli {

TEST_CASE("editing the target file keeps its comments and its indentation") {
  const Sandbox sandbox;
  const auto path = sandbox.write(".config/train/config.yaml", R"(apiVersion: train/v1
targets:
    # the lab
    a:
        backend: local  # for now
        env:
        - A=1
    b:
        backend: local
)");
  Recorder reporter;
  TargetFile file(reporter);
  file.set({"targets", "a", "env"}, Strings{"B=2"});
  file.set({"targets", "b"}, {});
  file.set({"default"}, "a");
  file.save();

  CHECK(read_file(path) == R"(apiVersion: train/v1
targets:
    # the lab
    a:
        backend: local  # for now
        env:
        - B=2
default: a
)");
  CHECK(reporter.lines.empty());
}

TEST_CASE("a target file in flow style is rewritten, and its old text is kept") {
  const Sandbox sandbox;
  const std::string original = "apiVersion: train/v1\ntargets: {a: {backend: local}}  # mine\n";
  const auto path = sandbox.write(".config/train/config.yaml", original);
  Recorder reporter;
  TargetFile file(reporter);
  file.set({"targets", "a", "image"}, "i");
  file.save();

  CHECK(read_file(path) == "apiVersion: train/v1\ntargets:\n  a:\n    backend: local\n    image: i\n");
  CHECK(read_file(path + ".bak") == original);
  CHECK(contains(reporter.lines.at(0), "rewritten without its comments"));
}

}  // namespace train::cli
