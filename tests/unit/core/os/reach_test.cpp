#include "core/os/reach.hpp"

#include "unit/support/sandbox.hpp"
#include "unit/support/testing.hpp"

namespace train {

TEST_CASE("a path is within reach if it ends in the project, whatever links it passes") {
  const Sandbox sandbox;
  for (const char* name : {"repo/sub/a", "repo-old/a", "outside/a"}) sandbox.write(name, "");
  const StringMap links{{"in", "sub"},
                        {"out", "../outside"},
                        {"chain", "sub/../out"},
                        {"back", "out/../repo"},
                        {"broken_in", "sub/new"},
                        {"broken_out", "../outside/new"},
                        {"broken_chain", "broken_out"},
                        {"loop", "loop"}};
  for (const auto& [name, target] : links) std::filesystem::create_symlink(target, "repo/" + name);

  const Reach reach("repo");
  for (const std::string path : {".", "sub/a", "new/file", "in/a", "back/sub", "broken_in"}) {
    CAPTURE(path);
    CHECK(reach.includes("repo/" + path));
  }
  for (const std::string path : {"..", "../repo-old/a", "out", "out/new", "out/..", "chain/a", "new/../out/a",
                                 "broken_out", "broken_out/file", "broken_chain", "loop"}) {
    CAPTURE(path);
    CHECK_FALSE(reach.includes("repo/" + path));
  }
}

TEST_CASE("the user allows one place, by its own name or by that of a link") {
  const Sandbox sandbox;
  for (const char* name : {"repo/a", "data/a", "private/a"}) sandbox.write(name, "");
  std::filesystem::create_symlink("../data", "repo/data");
  std::filesystem::create_symlink("../private", "repo/private");

  const Reach reach("repo", {GENERATE("data", "repo/data")});
  CHECK(reach.has_file("repo/data/a"));
  CHECK_FALSE(reach.is_in_project("repo/data/a"));
  CHECK(reach.is_link_out("repo/private/a"));
  CHECK_FALSE(reach.is_link_out("private/a"));
  CHECK(
      refusal([&] { reach.require("repo/private/a"); }) ==
      "repo/private/a is a symbolic link to outside the project | if you mean to use that file, add --allow-outside " +
          real_path("private/a"));
}

TEST_CASE("the home folder is never within reach of a folder in it") {
  const Sandbox sandbox;
  for (const char* name : {".git/HEAD", ".aws/credentials", "work/download/a", "work/b"}) sandbox.write(name, "");
  CHECK_FALSE(Reach::around("work/download").includes(".aws/credentials"));
  CHECK_FALSE(Reach::around("work/download").includes("work/b"));

  std::filesystem::current_path("work");
  CHECK(Reach::around("download").includes("b"));
}

}  // namespace train
