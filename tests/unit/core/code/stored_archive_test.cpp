#include "core/code/stored_archive.hpp"

#include "unit/support/testing.hpp"

namespace train {
namespace {

CodeFiles files_with_config(const std::string& config) {
  return {{"caf\xe9 $1", {.size = 1, .executable = true, .content = "x"}},
          {"config", {.size = config.size(), .content = config}},
          {"empty/", {.is_empty_folder = true}},
          {std::string(150, 'n'), {.content = ""}}};
}

TEST_CASE("a stored archive lists its files, and reads only those that are asked for") {
  const auto files = list_archive(pack(files_with_config("old")), {"config"});
  CHECK(files.size() == 4);
  CHECK(files.at("config").content == "old");
  CHECK_FALSE(files.at("caf\xe9 $1").content);
  CHECK(files.at("empty/").is_empty_folder);
}

TEST_CASE("repacking gives the archive that the changed files would have given") {
  const auto repacked = repack(pack(files_with_config("old")), {{"config", "longer"}});
  CHECK(repacked.digest == pack(files_with_config("longer")).digest);
}

TEST_CASE("bytes that are no archive are an error") {
  CHECK(contains(refusal([] { list_archive(archive_of_bytes("other")); }), "cannot read the job's code"));
}

TEST_CASE("a file is found in a zip by its name") {
  const auto zipped = zip({{"a", "one"}, {"b", "two"}});
  CHECK(file_in_zip(zipped, "b") == "two");
  CHECK_FALSE(file_in_zip(zipped, "c"));
  CHECK_FALSE(file_in_zip("", "a"));
}

}  // namespace
}  // namespace train
