#include "core/os/files.hpp"

#include "unit/support/sandbox.hpp"
#include "unit/support/testing.hpp"

namespace train {

TEST_CASE("a file is read up to a limit, or from an offset") {
  const Sandbox sandbox;
  write_file_atomically("f", "0123456789");
  CHECK(list_folder(".") == Strings{"f"});
  CHECK(File::open("f").read_up_to(4) == "0123");
  CHECK(File::open("f").read_at(8, 5) == "89");
}

TEST_CASE("a file that cannot be read is named with the cause") {
  const Sandbox sandbox;
  CHECK(refusal([] { read_file("missing"); }) == "cannot read missing: No such file or directory");
  CHECK(refusal([] { read_file("."); }) == ". is a folder, not a file");
}

}  // namespace train
