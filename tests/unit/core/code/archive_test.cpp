#include "core/code/archive.hpp"

#include <chrono>
#include <filesystem>

#include "core/base/digest.hpp"
#include "core/code/folder_walk.hpp"
#include "unit/support/sandbox.hpp"
#include "unit/support/testing.hpp"

namespace train {

// The digest is that of version 0.1.0 for the same file. It is part of a job's digest.
TEST_CASE("an archive has the same bytes in every release") {
  const auto archive = pack({{"a.py", {.size = 9, .content = "print(1)\n"}}});
  CHECK(archive.digest == "a3d200f2ca6c5238a0403271ad12874294e95385dc339378240a90e5840f8e78");
  CHECK(archive.digest == sha256_hex(archive.file->read_at(0, archive.size)));
}

TEST_CASE("an archive depends only on names, contents and execute bits") {
  const Sandbox sandbox;
  const auto digest = pack({{"a", {.path = sandbox.write("one", "x"), .size = 1}}}).digest;
  CHECK(pack({{"a", {.size = 1, .content = "x"}}}).digest == digest);
  CHECK(pack({{"b", {.size = 1, .content = "x"}}}).digest != digest);
  CHECK(pack({{"a", {.size = 1, .content = "y"}}}).digest != digest);
  CHECK(pack({{"a", {.size = 1, .executable = true, .content = "x"}}}).digest != digest);
}

TEST_CASE("a file that changes while it is packed is refused") {
  const Sandbox sandbox;
  sandbox.write("log", "longer now");
  const CodeFiles files{{"log", {.path = "log", .size = 3}}};
  CHECK(refusal([&] { pack(files); }) == "log changed while it was being packed | try again");
}

TEST_CASE("a file that is saved again between being found and being packed is refused") {
  const Sandbox sandbox;
  sandbox.write("config", "old");
  auto file = named_file("config", "--file");
  const bool was_read_already = GENERATE(false, true);
  if (was_read_already) file.content = "old";

  const auto time = std::filesystem::last_write_time("config");
  sandbox.write("config", "new");
  std::filesystem::last_write_time("config", time + std::chrono::milliseconds(1));

  CHECK(refusal([&] { pack({{"config", file}}); }) == "config changed while it was being packed | try again");
}

TEST_CASE("a zip holds its files uncompressed") {
  const auto bytes = zip({{"run.sh", "echo hello"}});
  CHECK(bytes.starts_with("PK\x03\x04"));
  CHECK(contains(bytes, "echo hello"));
}

}  // namespace train
