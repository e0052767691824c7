#include "core/os/file_version.hpp"

#include <ctime>

#include "unit/support/testing.hpp"

namespace train {

TEST_CASE("a file's version changes with its content, and not with its links or permissions") {
  struct Row {
    const char* name;
    std::function<void(struct stat&)> change;
    bool is_same;
  };
  const auto change_status = [](struct stat& status) { ++status.st_ctim.tv_nsec; };
  const std::vector<Row> rows{
      {"saved within the second", [](struct stat& status) { ++status.st_mtim.tv_nsec; }, false},
      {"saved with its old time", [](struct stat&) {}, false},
      {"grown", [](struct stat& status) { ++status.st_size; }, false},
      {"replaced", [](struct stat& status) { ++status.st_ino; }, false},
      {"linked", [](struct stat& status) { ++status.st_nlink; }, true},
      {"made executable", [](struct stat& status) { status.st_mode |= S_IXUSR; }, true},
  };
  const struct stat before{};
  CHECK(is_same_version(file_version(before), file_version(before)));
  for (const auto& row : rows) {
    CAPTURE(row.name);
    auto after = before;
    row.change(after);
    change_status(after);
    CHECK(is_same_version(file_version(before), file_version(after)) == row.is_same);
  }
}

TEST_CASE("only a file that was written in the last moments needs a second reading") {
  struct stat status{};
  status.st_mtime = std::time(nullptr) - 3600;
  CHECK_FALSE(is_recently_written(status));
  status.st_ctime = std::time(nullptr);
  CHECK(is_recently_written(status));
}

}  // namespace train
