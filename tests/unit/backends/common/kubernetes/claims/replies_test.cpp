#include "backends/common/kubernetes/claims/replies.hpp"

#include "core/base/digest.hpp"
#include "unit/support/testing.hpp"

namespace train::k8s {

TEST_CASE("a volume's listing keeps names with spaces and newlines") {
  const auto files = parse_volume_listing(
      "81a4 5 2026-01-02 03:04:05.123456789 +0000 ./a b\nc//\n"
      "41ed 4096 2026-01-02 03:04:05.000000000 +0000 ./d//\n"
      "a1ff 1 2026-01-02 03:04:05.000000000 +0000 ./d/ link//\n");
  REQUIRE(files.size() == 3);
  CHECK(files[0].entry.name == "a b\nc");
  CHECK(files[0].entry.size == 5);
  CHECK(files[0].type == VolumeFile::Type::file);
  CHECK(files[1].type == VolumeFile::Type::folder);
  CHECK(files[2].type == VolumeFile::Type::link);
  CHECK(files[2].entry.name == "d/ link");
}

TEST_CASE("a volume's listing that is cut short or malformed is refused") {
  for (const char* output : {"81a4 5 d t +0000 ./a", "81a4 -5 d t +0000 ./a//\n", "81a4 5 d t +0000 /etc/a//\n"}) {
    CHECK_THROWS_AS(parse_volume_listing(output), Error);
  }
}

TEST_CASE("the output of both busybox's and GNU's md5sum is read") {
  const Strings names{"./a\nb", "./c"};
  const Strings digests{md5("1"), md5("2")};
  const auto second_line = to_hex(digests[1]) + "  ./c\n";
  CHECK(parse_md5_lines(to_hex(digests[0]) + "  ./a\nb\n" + second_line, names) == digests);
  CHECK(parse_md5_lines("\\" + to_hex(digests[0]) + "  ./a\\nb\n" + second_line, names) == digests);
  CHECK_FALSE(parse_md5_lines(second_line, names).has_value());
}

}  // namespace train::k8s
