#include "core/submit/port_forward.hpp"

#include "unit/support/testing.hpp"

namespace train {

TEST_CASE("a port pair is one port, or a local and a remote one") {
  CHECK(parse_port_pair("6006") == PortPair{.local = 6006, .remote = 6006});
  CHECK(parse_port_pair("8080:65535") == PortPair{.local = 8080, .remote = 65535});
  CHECK(parse_port_pair("0:80") == PortPair{.local = 0, .remote = 80});
  CHECK(parse_port_pair(":80") == PortPair{.local = 0, .remote = 80});
}

TEST_CASE("what is not a port pair is quoted in its error") {
  const std::string text = GENERATE("", "0", "80:", "80:0", "65536", "1:2:3", "http", "+80", "localhost:80", "1:-2");
  CHECK(contains(refusal([&] { parse_port_pair(text); }), "ports from 1 to 65535, found '" + text + "'"));
}

TEST_CASE("a port that is in use is named") {
  const auto taken = open_port({.local = 0, .remote = 80});
  const auto port = std::to_string(taken.listener.port);
  CHECK(refusal([&] { open_port({.local = taken.listener.port, .remote = 80}); }) ==
        "port " + port +
            " is already in use on this machine | choose another with LOCAL:80, or any free one with 0:80");
}

}  // namespace train
