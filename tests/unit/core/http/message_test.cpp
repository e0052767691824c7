#include "core/http/message.hpp"

#include "unit/support/testing.hpp"

namespace train {

TEST_CASE("a failed reply's error gives the action, the reason and the status") {
  struct Row {
    Response response;
    std::string reason;
    std::string message;
    ErrorKind kind;
  };
  const std::vector<Row> rows{
      {{.status = 403, .body = "{}"}, "denied", "cannot list: denied (HTTP 403)", ErrorKind::rejected},
      {{.status = 404}, "", "cannot list: (HTTP 404)", ErrorKind::rejected},
      {{.status = 502, .body = " Bad Gateway\n"}, "", "cannot list: Bad Gateway (HTTP 502)", ErrorKind::unavailable},
      {{.status = 302},
       "moved",
       "cannot list: a redirect, which train does not follow (HTTP 302)",
       ErrorKind::rejected},
      {{.status = 400, .body = std::string(9000, 'x')},
       "",
       "cannot list: " + std::string(300, 'x') + " (HTTP 400)",
       ErrorKind::rejected},
      {{.status = 400},
       std::string(9000, 'x'),
       "cannot list: " + std::string(4000, 'x') + " (HTTP 400)",
       ErrorKind::rejected},
  };
  for (const auto& row : rows) {
    const auto error = reply_error(row.response, "cannot list", row.reason);
    CHECK(error.what() == row.message);
    CHECK(error.kind() == row.kind);
  }
}

TEST_CASE("a body that is not JSON reads as null, and one with duplicate keys is the service's fault") {
  CHECK(Response{.body = R"({"a": "b"})"}.json()["a"].text() == "b");
  CHECK(Response{.body = "<html>"}.json().is_null());

  const Response duplicate{.body = R"({"a": 1, "a": 2})"};
  CHECK(refusal([&] { return duplicate.json(); }).starts_with("cannot use the service's reply"));
}

}  // namespace train
