#include "core/http/websocket.hpp"

#include "core/base/digest.hpp"
#include "unit/support/fakes.hpp"
#include "unit/support/scripted_socket.hpp"
#include "unit/support/testing.hpp"

namespace train {
namespace {

struct SocketFixture {
  WebSocketReply open() {
    return open_websocket({.url = "https://service.test/a"}, {"new", "old"}, clock,
                          [this](const Request& request) { return server.send(request); });
  }

  void pump(WebSocket& socket) {
    socket.pump([this](std::string_view message) { messages.emplace_back(message); });
  }

  FakeClock clock;
  ScriptedSocketServer server;
  Strings messages;
};

TEST_CASE_METHOD(SocketFixture, "a WebSocket offers its protocols, and takes the one that the server chose") {
  server.reply.headers["sec-websocket-protocol"] = "old";
  CHECK(open().socket->protocol() == "old");
  CHECK(server.request.headers.at("sec-websocket-protocol") == "new, old");
  CHECK(from_base64(server.request.headers.at("sec-websocket-key")).value_or("").size() == 16);
}

TEST_CASE_METHOD(SocketFixture, "a quiet WebSocket pings every five seconds") {
  const auto socket = open().socket;
  pump(*socket);
  CHECK(server.from_client.empty());
  clock.sleep(Seconds(5));
  pump(*socket);
  pump(*socket);
  CHECK(server.from_client.starts_with('\x89'));
  CHECK(server.received_messages().size() == 1);
}

TEST_CASE_METHOD(SocketFixture, "a WebSocket does not ping for the time that its reader took") {
  const auto socket = open().socket;
  server.send_message("output");
  clock.sleep(Seconds(60));
  socket->pump([&](std::string_view) { clock.sleep(Seconds(60)); });
  pump(*socket);
  CHECK(server.from_client.empty());
}

TEST_CASE_METHOD(SocketFixture, "a refused WebSocket leaves the reply to its caller") {
  server.reply = {.status = 403, .body = "no"};
  const auto reply = open();
  CHECK(reply.socket == nullptr);
  CHECK(reply.response.body == "no");
}

TEST_CASE_METHOD(SocketFixture, "a WebSocket handshake with a wrong answer is refused") {
  const auto [header, complaint] = GENERATE(table<std::string, std::string>({
      {"sec-websocket-accept", "answer to a WebSocket request is not valid"},
      {"sec-websocket-protocol", "does not speak new or old"},
  }));
  server.reply.headers[header] = "other";
  CHECK(contains(refusal([this] { open(); }), complaint));
}

TEST_CASE_METHOD(SocketFixture, "a WebSocket joins fragments, answers a ping, and delivers all before it closes") {
  const auto socket = open().socket;
  server.send_frame(0x02, "he");
  server.send_frame(0x89, "ping");
  server.send_frame(0x80, "llo");
  pump(*socket);
  pump(*socket);
  CHECK(server.received_messages() == Strings{"ping"});
  CHECK(!socket->is_closed());

  server.send_message("last");
  server.send_frame(0x88, "");
  pump(*socket);
  CHECK(messages == Strings{"hello", "last"});
  CHECK(socket->is_closed());
}

TEST_CASE_METHOD(SocketFixture, "a WebSocket keeps what a full connection does not take") {
  const auto socket = open().socket;
  const std::string large(600'000, 'x');
  server.room = 1000;
  socket->send(large);
  socket->send("after");
  pump(*socket);
  CHECK(socket->queued_bytes() > 590'000);
  CHECK((socket->poll_request().events & POLLOUT) != 0);

  server.room = std::string::npos;
  pump(*socket);
  CHECK(socket->queued_bytes() == 0);
  CHECK(socket->poll_request().events == POLLIN);
  CHECK(server.received_messages() == Strings{large, "after"});
}

TEST_CASE_METHOD(SocketFixture, "a malformed WebSocket frame is an error") {
  const auto socket = open().socket;
  server.send_frame(0xF2, "reserved bits");
  CHECK(contains(refusal([&] { pump(*socket); }), "malformed WebSocket frame"));
}

}  // namespace
}  // namespace train
