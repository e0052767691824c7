#include "core/base/percent.hpp"

#include "unit/support/testing.hpp"

namespace train {

TEST_CASE("all but the unreserved and the kept characters are percent-encoded") {
  CHECK(url_encode("aZ0-._~ /+\u00e9") == "aZ0-._~%20%2F%2B%C3%A9");
  CHECK(url_encode("a/b%2Fc:d", "/") == "a/b%252Fc%3Ad");
  CHECK(url_encode(std::string_view("abc").substr(0, 0)).empty());
}

TEST_CASE("decoding leaves alone what is not an escape") {
  const StringMap rows{{"", ""},         {"a%2fb%20", "a/b "}, {"a+b", "a+b"},
                       {"100%", "100%"}, {"%zz%4", "%zz%4"},   {"%00", std::string(1, '\0')}};
  for (const auto& [text, decoded] : rows) CHECK(url_decode(text) == decoded);
}

}  // namespace train
