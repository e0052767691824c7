#include "core/base/time.hpp"

#include "unit/support/testing.hpp"

namespace train {

TEST_CASE("times are read with any fraction and offset") {
  const StringMap rows{
      {"2026-01-31T12:00:00Z", "2026-01-31T12:00:00.000000000Z"},
      {"2026-01-31T13:30:00.25+01:30", "2026-01-31T12:00:00.250000000Z"},
      {"2026-01-31T23:00:00-08:00", "2026-02-01T07:00:00.000000000Z"},
      {"2024-02-29 12:00:00.1234567891z", "2024-02-29T12:00:00.123456789Z"},
      {"2026-01-31t12:00:00Z", "2026-01-31T12:00:00.000000000Z"},
      {"9999-12-31T00:00:00Z", "2200-01-01T00:00:00.000000000Z"},
  };
  for (const auto& [text, utc] : rows) CHECK(format_precise_time(parse_time(text).value_or(Time())) == utc);
}

TEST_CASE("what is not an RFC 3339 time is refused") {
  for (const char* text : {"", "yesterday", "2020-01-31X99:99:99Z", "2020-01-31X12:00:00Z", "2020-01-31T25:00:00Z",
                           "2020-01-31T12:60:00Z", "2021-02-29T12:00:00Z", "2020-01-31T12:00:00",
                           "2020-01-31T12:00:00.5", "2020-01-31T12:00:00Z!", "0001-01-01T00:00:00Z"}) {
    CAPTURE(text);
    CHECK_FALSE(parse_time(text).has_value());
  }
}

TEST_CASE("times are written in UTC by a strftime pattern") {
  const Time time(Milliseconds(1'767'323'045'900));
  CHECK(format_time(time) == "2026-01-02T03:04:05Z");
  CHECK(format_time(time, "%Y%m%dT%H%M%SZ") == "20260102T030405Z");
  CHECK(format_time(time, "%a, %d %b %Y %H:%M:%S GMT") == "Fri, 02 Jan 2026 03:04:05 GMT");
}

}  // namespace train
