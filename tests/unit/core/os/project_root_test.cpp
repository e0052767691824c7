#include "core/os/project_root.hpp"

#include "core/os/paths.hpp"
#include "unit/support/sandbox.hpp"
#include "unit/support/testing.hpp"

namespace train {

TEST_CASE("the project is the repository, else the nearest folder with a project's file, else the folder itself") {
  struct Row {
    Strings files;
    std::string root;
  };
  const auto row = GENERATE(values<Row>({
      {{"p/.git/HEAD", "p/a/pyproject.toml"}, "p"},
      {{"p/.git/HEAD", "p/a/.git"}, "p/a"},  // a linked worktree
      {{"p/pyproject.toml"}, "p"},
      {{"p/pyproject.toml", "p/a/.train.yaml"}, "p/a"},
      {{}, "p/a/b"},
      // The sandbox is the home folder.
      {{".git/HEAD", "p/pyproject.toml"}, "p"},
      {{".git/HEAD", "pyproject.toml", ".train.yaml"}, "p/a/b"},
  }));
  const Sandbox sandbox;
  make_folders("p/a/b");
  for (const auto& file : row.files) sandbox.write(file, "");
  CAPTURE(row.files);
  CHECK(find_project_root("p/a/b") == real_path(row.root));
}

TEST_CASE("a home folder, those above it and shared ones are no project") {
  const Sandbox sandbox;
  sandbox.write("pyproject.toml", "");
  sandbox.write("shared/pyproject.toml", "");
  std::filesystem::permissions("shared", std::filesystem::perms::sticky_bit, std::filesystem::perm_options::add);
  for (const auto* folder : {".", "..", "/", "shared"}) {
    CAPTURE(folder);
    CHECK_FALSE(find_project_root(folder));
  }
}

}  // namespace train
