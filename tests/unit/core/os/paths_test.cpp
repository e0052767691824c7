#include "core/os/paths.hpp"

#include "unit/support/sandbox.hpp"
#include "unit/support/testing.hpp"

namespace train {

TEST_CASE("a trailing slash makes no difference to a path's parts") {
  struct Row {
    std::string path, parent, name, normal;
  };
  const std::vector<Row> rows{{"a/b", "a", "b", "a/b"}, {"a/b//", "a", "b", "a/b"},      {"a", ".", "a", "a"},
                              {"a/", ".", "a", "a"},    {"/a", "/", "a", "/a"},          {"/", "/", "", "/"},
                              {"", ".", "", ""},        {"a/../b/.", "a/../b", ".", "b"}};
  for (const auto& row : rows) {
    CAPTURE(row.path);
    CHECK(parent_path(row.path) == row.parent);
    CHECK(base_name(row.path) == row.name);
    CHECK(normal_path(row.path) == row.normal);
  }
}

TEST_CASE("paths are joined with one slash") {
  struct Row {
    std::string folder, name, joined;
  };
  const std::vector<Row> rows{{"a", "b", "a/b"}, {"a/", "b", "a/b"}, {"a", "/b", "/b"},
                              {"", "b", "b"},    {"a", "", "a"},     {"gs://b/run", "model/", "gs://b/run/model/"}};
  for (const auto& row : rows) CHECK(join_path(row.folder, row.name) == row.joined);
}

TEST_CASE("a path is below a folder only at a slash") {
  CHECK(path_below("/a/", "/a/b/c").value_or("?") == "b/c");
  CHECK(path_below("/a", "/a").value_or("?").empty());
  CHECK_FALSE(path_below("/a", "/ab").has_value());
}

TEST_CASE("links are resolved as far as a path exists") {
  const Sandbox sandbox;
  sandbox.write("repo/.git/HEAD", "");
  sandbox.write("repo/src/a.py", "");
  std::filesystem::create_symlink("repo/src", "link");
  CHECK(real_path("link/missing/") == sandbox.path() + "/repo/src/missing");
  CHECK(real_path("missing") == sandbox.path() + "/missing");
  CHECK(repository_root("link").value_or("") == sandbox.path() + "/repo");
}

TEST_CASE("a path that cannot be followed is not a file, and does not throw") {
  const Sandbox sandbox;
  std::filesystem::create_symlink("loop", "loop");
  CHECK_FALSE(is_file(Path("loop")));
  CHECK_FALSE(path_exists("loop"));
}

TEST_CASE("folders are created, listed in order and removed") {
  const Sandbox sandbox;
  make_folders("top/b/c");
  sandbox.write("top/a", "");
  CHECK(list_folder("top") == Strings{"a", "b"});
  CHECK(refusal([] { make_folders("top/a/x"); }) == "cannot create the folder top/a/x: Not a directory");

  remove_tree("top");
  CHECK(list_folder("top").empty());
}

}  // namespace train
