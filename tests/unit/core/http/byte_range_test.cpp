#include "core/http/byte_range.hpp"

#include "unit/support/testing.hpp"

namespace train {

TEST_CASE("a byte range names its first and its last byte") {
  CHECK(byte_range(0, 1) == "bytes=0-0");
  CHECK(byte_range(5'000'000'000, 10) == "bytes=5000000000-5000000009");
}

TEST_CASE("a range is cut from the reply of a server that sent the whole file") {
  CHECK(ranged_body({.status = 206, .body = "cde"}, 2, 3, "f") == "cde");
  CHECK(ranged_body({.status = 200, .body = "abcdefg"}, 2, 3, "f") == "cde");
}

TEST_CASE("a reply of the wrong size means that the file has changed") {
  const std::vector<Response> replies{
      {.status = 206, .body = "cd"}, {.status = 206, .body = "cdefg"}, {.status = 200, .body = "abcd"}};
  for (const auto& reply : replies) {
    CHECK(refusal([&] { ranged_body(reply, 2, 3, "f"); }) == "f changed while it was being read | try again");
  }
}

}  // namespace train
