#include <filesystem>

#include "unit/core/storage/store_fixture.hpp"

namespace train {

TEST_CASE_METHOD(StoreFixture, "a local folder is listed through links") {
  sandbox.write("d/a", "hello");
  sandbox.write("elsewhere/b", "hi");
  std::filesystem::create_directory_symlink("../elsewhere", "d/sub");
  std::filesystem::create_symlink("absent", "d/broken");

  CHECK(listing(open("."), "d", true) == Strings{"a 5", "sub/b 2"});
  CHECK(reporter.lines == Strings{"left out d/broken: a broken symbolic link"});
  CHECK(listing(open("."), "d", false) == Strings{"a 5", "sub/"});
  CHECK(listing(open("."), "absent", true).empty());
}

TEST_CASE_METHOD(StoreFixture, "a link to a folder above it is refused") {
  sandbox.write("d/sub/a", "");
  std::filesystem::create_directory_symlink("..", "d/sub/up");

  CHECK(refusal([&] { listing(open("."), "d", true); }) ==
        "d/sub/up is a link to a folder above it | remove that loop");
}

TEST_CASE_METHOD(StoreFixture, "a local file that changes is not read further") {
  sandbox.write("a", "hello");
  const auto version = open(".").stat("a").value_or(Entry()).version;
  CHECK(open(".").read("a", version, 1, 3) == "ell");

  sandbox.write("a", "hello again");
  CHECK(refusal([&] { open(".").read("a", version, 1, 3); }) == "a changed while it was being read | try again");
}

TEST_CASE_METHOD(StoreFixture, "a local file is replaced only when its upload finishes, and keeps its permissions") {
  const auto permissions = std::filesystem::perms::owner_all;
  std::filesystem::permissions(sandbox.write("d/a", "old"), permissions);

  open(".").begin("d/a", 5, "")->put(0, 0, "never");
  CHECK(read_file("d/a") == "old");
  CHECK(list_folder("d") == Strings{"a"});

  open(".").write("d/a", "hello", "");
  CHECK(read_file("d/a") == "hello");
  CHECK(list_folder("d") == Strings{"a"});
  CHECK(std::filesystem::status("d/a").permissions() == permissions);
}

TEST_CASE_METHOD(StoreFixture, "a local folder is not replaced by a file") {
  sandbox.write("d/a", "");

  CHECK(refusal([&] { open(".").write("d", "", ""); }) == "cannot write d: it exists, and is not a regular file");
}

}  // namespace train
