#pragma once

#include <poll.h>

#include <functional>
#include <memory>
#include <string>
#include <string_view>

#include "core/base/clock.hpp"
#include "core/base/units.hpp"
#include "core/http/byte_stream.hpp"
#include "core/http/message.hpp"

struct wslay_event_context;

namespace train {

// The client's end of a WebSocket (RFC 6455), for one thread. Only `wait` blocks.
class WebSocket {
 public:
  using MessageSink = std::function<void(std::string_view message)>;

  // `protocol` is the subprotocol that the server chose. `clock` must outlive this.
  WebSocket(std::unique_ptr<ByteStream> stream, std::string protocol, const Clock& clock);
  WebSocket(const WebSocket&) = delete;
  WebSocket& operator=(const WebSocket&) = delete;
  ~WebSocket();

  [[nodiscard]] const std::string& protocol() const { return protocol_; }

  // Queues a binary message.
  void send(std::string_view message);
  [[nodiscard]] std::size_t queued_bytes() const;

  // What to wait for with poll(2) before the next `pump`.
  [[nodiscard]] pollfd poll_request() const;
  // Waits for that. Throws after a signal.
  void wait(Milliseconds timeout) const;
  // Sends what it can, and delivers messages that have arrived. Throws ConnectionError if the connection breaks.
  void pump(const MessageSink& sink);
  // Whether the server has closed the connection, and every message is delivered.
  [[nodiscard]] bool is_closed() const { return is_closed_; }

 private:
  friend struct WebSocketCallbacks;

  void ping_when_due();
  void send_frames();
  void receive_frames(const MessageSink& sink);

  std::unique_ptr<ByteStream> stream_;
  std::string protocol_;
  const Clock& clock_;
  Deadline next_ping_;
  wslay_event_context* frames_ = nullptr;
  bool is_closed_ = false;

  // Frames for the server, of which the first `bytes_sent_` have gone.
  std::string outgoing_;
  std::size_t bytes_sent_ = 0;
  bool cannot_write_ = false;

  // The buffer for reads, what wslay has yet to take from it, and the messages that it has found there.
  std::string incoming_;
  std::string_view unparsed_;
  Strings arrived_;
  // The last `pump` stopped reading before the stream was empty.
  bool may_have_unread_bytes_ = true;
};

struct WebSocketReply {
  Response response;
  // Null if the server refused.
  std::unique_ptr<WebSocket> socket;
};

// Asks to turn the GET `request` into a WebSocket. `protocols` are in order of preference. `send` sends the request.
WebSocketReply open_websocket(Request request, const Strings& protocols, const Clock& clock,
                              const std::function<Response(Request)>& send);

}  // namespace train
