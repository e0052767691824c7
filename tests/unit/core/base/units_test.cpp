#include "core/base/units.hpp"

#include "unit/support/testing.hpp"

namespace train {

TEST_CASE("durations are read in every unit") {
  CHECK(parse_duration("90") == Seconds(90));
  CHECK(parse_duration("1.5h") == Seconds(5400));
  CHECK(parse_duration("1h30m") == Seconds(5400));
  CHECK(parse_duration("7d") == Seconds(604800));
  CHECK(parse_duration(format_duration(Seconds(3661))) == Seconds(3661));
}

TEST_CASE("quantities are exact") {
  CHECK(parse_bytes("16Gi") == 16 * kGiB);
  CHECK(parse_bytes("2GB") == 2'000'000'000);
  CHECK(format_quantity(1536 * kMiB) == "1536Mi");
  CHECK(parse_millicpus("0.5") == 500);
  CHECK(parse_millicpus("250m") == 250);
}

TEST_CASE("what is not a number, or overflows, is refused") {
  const std::string text = GENERATE("", "-1", "x", "1x", "1..2", "99999999999999999999999", "nan");
  CAPTURE(text);
  CHECK_THROWS_AS(parse_duration(text), Error);
  CHECK_THROWS_AS(parse_bytes(text), Error);
  CHECK_THROWS_AS(parse_millicpus(text), Error);
}

TEST_CASE("a size in m is refused, since Kubernetes and Docker disagree on it") {
  CHECK(refusal([] { parse_bytes("512m"); }) == "'512m' is not a size | write it like 512Mi, 16Gi or 2G");
}

TEST_CASE("sizes are rounded for people") {
  CHECK(format_size(1023) == "1023 B");
  CHECK(format_size(1536 * kKiB) == "1.5 MiB");
  CHECK(format_size(2048 * kGiB * 1024) == "2048.0 TiB");
}

TEST_CASE("an amount that 64 bits cannot hold is refused by its limit") {
  for (const char* size : {"9223372036854775807", "8388608Ti", "99999999999999999999999.5Gi"}) {
    CHECK(refusal([&] { parse_bytes(size); }).ends_with("the limit for a size is 8 EiB"));
  }
  for (const char* duration : {"2147483648", "24856d", "24855d24855d", "9223372036854775807d"}) {
    CHECK(refusal([&] { parse_duration(duration); }).ends_with("the limit of 2147483647 seconds (68 years)"));
  }
  CHECK(contains(refusal([] { parse_millicpus("9223372036854776"); }), "limit"));
}

TEST_CASE("a long fraction of a large unit is exact") {
  CHECK(parse_bytes("1.500000000Ti") == 1536 * kGiB);
  CHECK(parse_bytes("0.000000001Ti") == 1100);
  CHECK(parse_duration("2147483647") == Seconds(INT32_MAX));
}

}  // namespace train
