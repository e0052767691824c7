#include "core/submit/relay.hpp"

#include "core/os/sockets.hpp"
#include "unit/support/testing.hpp"

namespace train {
namespace {

// Cannot pass on the end of its input. Each pump takes a second, and the third brings the answer.
struct SlowTunnel : Tunnel {
  explicit SlowTunnel(FakeClock& time) : clock(time) {}

  void write(std::string_view bytes) override { request += bytes; }
  [[nodiscard]] std::size_t queued_bytes() const override { return 0; }
  bool close_input() override { return false; }
  [[nodiscard]] pollfd poll_request() const override {
    return {.fd = never_full.writer.descriptor(), .events = POLLOUT};
  }
  [[nodiscard]] bool is_closed() const override { return false; }

  std::string pump() override {
    clock.advance(Seconds(1));
    return clock.elapsed() == Seconds(3) ? "answer" : "";
  }

  FakeClock& clock;
  Pipe never_full;
  std::string request;
};

void await_readable(const File& socket) {
  pollfd readable{.fd = socket.descriptor(), .events = POLLIN};
  REQUIRE(poll(&readable, 1, 60'000) == 1);
}

}  // namespace

TEST_CASE("a client that has ended its request still gets the answer, and is then let go") {
  const auto listener = listen_on_loopback(0).value_or(Listener());
  const auto client = connect_to_loopback(listener.port);
  await_readable(listener.sockets.at(0));
  const auto accepted = accept_connection(listener.sockets.at(0));
  client.write("request");
  end_sending(client);
  await_readable(accepted);

  FakeClock clock;
  SlowTunnel tunnel(clock);
  int answers = 0;
  relay(accepted, tunnel, clock, false, [&] { ++answers; });

  CHECK(tunnel.request == "request");
  CHECK(answers == 1);
  await_readable(client);
  CHECK(receive_some(client) == "answer");
}

}  // namespace train
