#include "core/http/url.hpp"

#include "unit/support/testing.hpp"

namespace train {

TEST_CASE("a URL is split into its parts") {
  // Origin, host, path, query, user and password.
  const std::vector<std::pair<std::string, Strings>> rows{
      {"https://Host.Test", {"https://host.test", "host.test", "/", "", "", ""}},
      {"http://h:8080/a%20b/../c?x=%2F", {"http://h:8080", "h", "/a%20b/../c", "x=%2F", "", ""}},
      {"https://[::1]:6443/api", {"https://[::1]:6443", "::1", "/api", "", "", ""}},
      {"https://me%40work:p%3Aw@h/", {"https://h", "h", "/", "", "me@work", "p:w"}},
  };
  for (const auto& [text, parts] : rows) {
    const auto url = parse_url(text);
    CHECK(Strings{url.origin(), url.host, url.path, url.query, url.user, url.password} == parts);
  }
}

TEST_CASE("only http and https URLs are accepted") {
  for (const auto& text :
       Strings{"", "host.test/path", "ftp://host.test", "file:///data", "https://", "http://h:port"}) {
    CHECK(refusal([&] { parse_url(text); }) == "'" + text + "' is not an http or https URL");
  }
}

TEST_CASE("loopback addresses are told from names that only look like one") {
  const std::vector<std::pair<std::string, bool>> rows{
      {"localhost", true},       {"127.0.0.1", true},       {"127.8.9.10", true},  {"[::1]", true},
      {"127.0.0.1.test", false}, {"localhost.test", false}, {"10.127.0.1", false},
  };
  for (const auto& [host, is_loopback] : rows) {
    CAPTURE(host);
    CHECK(parse_url("http://" + host).is_loopback() == is_loopback);
  }
}

TEST_CASE("a query is sorted and encoded, and decodes to what it was") {
  const StringMap parameters{{"prefix", "a b/c+d&e"}, {"delimiter", "/"}, {"uploads", ""}};
  const std::string query = "delimiter=%2F&prefix=a%20b%2Fc%2Bd%26e&uploads=";
  CHECK(encode_query(parameters) == query);
  CHECK(decode_query(query) == parameters);
  CHECK(decode_query("").empty());
}

TEST_CASE("parameters are added to any query that a URL has") {
  CHECK(with_query("https://h/p", {}) == "https://h/p");
  CHECK(with_query("https://h/p", {{"a", "1"}}) == "https://h/p?a=1");
  CHECK(with_query("https://h/p?sv=2", {{"a", "1"}}) == "https://h/p?sv=2&a=1");
}

TEST_CASE("an address keeps its own scheme") {
  CHECK(with_scheme("h:80", "https") == "https://h:80");
  CHECK(with_scheme("http://h", "https") == "http://h");
}

TEST_CASE("credentials follow a service's link only to the same origin") {
  const std::string refused = "https://api.test points to another host, where train does not send credentials: ";
  const StringMap rows{
      {"https://api.test/next?page=2", "no error"},
      {"https://API.test:443/next", "no error"},
      {"http://api.test/next", refused + "'http://api.test/next'"},
      {"https://api.test:8443/next", refused + "'https://api.test:8443/next'"},
      {"https://api.test@other.test/next?sig=abc", refused + "'https://api.test@other.test/next'"},
      {"", refused + "''"},
  };
  for (const auto& row : rows) {
    CHECK(refusal([&] { require_same_origin(row.first, "https://api.test/v1"); }) == row.second);
  }
}

}  // namespace train
