#include "core/http/websocket.hpp"

#include <unistd.h>
#include <wslay/wslay.h>

#include <algorithm>
#include <cstring>
#include <new>
#include <utility>

#include "core/base/digest.hpp"
#include "core/os/random.hpp"
#include "core/os/signals.hpp"

namespace train {
namespace {

constexpr std::size_t kSocketBufferBytes = 256 * kKiB;
// A gateway closes a connection that carries nothing, often after a minute.
constexpr Seconds kTimeBetweenPings{5};

// What proves that the server has understood the handshake. https://www.rfc-editor.org/rfc/rfc6455#section-4.2.2
std::string accept_value(const std::string& key) {
  const auto hash = sha1_hex(key + "258EAFA5-E914-47DA-95CA-C5AB0DC85B11");
  return to_base64(from_hex(hash).value_or(""));
}

[[noreturn]] void throw_bad_websocket(const std::string& problem) {
  throw ConnectionError(ConnectionError::Stage::permanent, problem, "a proxy on the way may not pass on WebSockets");
}

}  // namespace

// wslay moves 4 KiB at a time. So it reads from and writes to the socket's buffers, and never the connection itself.
struct WebSocketCallbacks {
  static WebSocket& socket_of(void* self) { return *static_cast<WebSocket*>(self); }

  static ssize_t would_block(wslay_event_context* frames) {
    wslay_event_set_error(frames, WSLAY_ERR_WOULDBLOCK);
    return -1;
  }

  static ssize_t read(wslay_event_context* frames, std::uint8_t* buffer, std::size_t size, int, void* self) {
    auto& unparsed = socket_of(self).unparsed_;
    if (unparsed.empty()) return would_block(frames);
    const auto count = std::min(size, unparsed.size());
    std::memcpy(buffer, unparsed.data(), count);
    unparsed.remove_prefix(count);
    return static_cast<ssize_t>(count);
  }

  static ssize_t write(wslay_event_context* frames, const std::uint8_t* bytes, std::size_t size, int, void* self) {
    auto& outgoing = socket_of(self).outgoing_;
    if (outgoing.size() >= kSocketBufferBytes) return would_block(frames);
    outgoing.append(reinterpret_cast<const char*>(bytes), size);
    return static_cast<ssize_t>(size);
  }

  static int make_mask(wslay_event_context*, std::uint8_t* mask, std::size_t size, void*) {
    return ::getentropy(mask, size);
  }

  // An exception must not pass through wslay, so the messages are delivered once it has returned.
  static void keep_message(wslay_event_context*, const wslay_event_on_msg_recv_arg* message, void* self) {
    if (wslay_is_ctrl_frame(message->opcode) || message->msg_length == 0) return;
    socket_of(self).arrived_.emplace_back(reinterpret_cast<const char*>(message->msg), message->msg_length);
  }
};

WebSocket::WebSocket(std::unique_ptr<ByteStream> stream, std::string protocol, const Clock& clock)
    : stream_(std::move(stream)),
      protocol_(std::move(protocol)),
      clock_(clock),
      next_ping_(clock, kTimeBetweenPings),
      incoming_(kSocketBufferBytes, '\0') {
  const wslay_event_callbacks callbacks{.recv_callback = WebSocketCallbacks::read,
                                        .send_callback = WebSocketCallbacks::write,
                                        .genmask_callback = WebSocketCallbacks::make_mask,
                                        .on_msg_recv_callback = WebSocketCallbacks::keep_message};
  if (wslay_event_context_client_init(&frames_, &callbacks, this) != 0) throw std::bad_alloc();

  constexpr std::uint64_t kMaxMessageBytes = 16 * kMiB;
  wslay_event_config_set_max_recv_msg_length(frames_, kMaxMessageBytes);
}

WebSocket::~WebSocket() { wslay_event_context_free(frames_); }

void WebSocket::send(std::string_view message) {
  const wslay_event_msg frame{.opcode = WSLAY_BINARY_FRAME,
                              .msg = reinterpret_cast<const std::uint8_t*>(message.data()),
                              .msg_length = message.size()};
  // It is refused once the server has closed the connection, which `pump` reports.
  if (wslay_event_queue_msg(frames_, &frame) == WSLAY_ERR_NOMEM) throw std::bad_alloc();
}

std::size_t WebSocket::queued_bytes() const {
  if (cannot_write_) return 0;
  return wslay_event_get_queued_msg_length(frames_) + outgoing_.size() - bytes_sent_;
}

pollfd WebSocket::poll_request() const {
  const bool has_output = !cannot_write_ && (!outgoing_.empty() || wslay_event_want_write(frames_) != 0);
  // Waiting until the socket is writable is a way not to wait at all.
  const auto events = has_output || may_have_unread_bytes_ ? POLLIN | POLLOUT : POLLIN;
  return {.fd = stream_->descriptor(), .events = static_cast<short>(events)};
}

void WebSocket::wait(Milliseconds timeout) const {
  auto request = poll_request();
  if (!may_have_unread_bytes_) ::poll(&request, 1, static_cast<int>(timeout.count()));
  throw_if_interrupted();
}

void WebSocket::pump(const MessageSink& sink) {
  if (is_closed_) return;
  send_frames();
  receive_frames(sink);
  // Only once a read has found nothing. While a slow reader held us up, the server may have sent its last bytes and
  // closed. A ping would make it reset the connection, and drop those that are still on their way.
  ping_when_due();
}

void WebSocket::ping_when_due() {
  if (!next_ping_.passed()) return;
  next_ping_ = Deadline(clock_, kTimeBetweenPings);
  const wslay_event_msg ping{.opcode = WSLAY_PING};
  if (wslay_event_queue_msg(frames_, &ping) == WSLAY_ERR_NOMEM) throw std::bad_alloc();
}

void WebSocket::send_frames() {
  try {
    while (!cannot_write_) {
      // TLS needs a write that has blocked to be repeated from the same address, so the buffer is filled only when
      // empty.
      if (outgoing_.empty() && wslay_event_send(frames_) != 0) throw std::bad_alloc();
      if (outgoing_.empty()) return;

      const auto count = stream_->write(std::string_view(outgoing_).substr(bytes_sent_));
      if (count == 0) return;
      bytes_sent_ += count;
      if (bytes_sent_ < outgoing_.size()) continue;
      outgoing_.clear();
      bytes_sent_ = 0;
    }
  } catch (const ConnectionError&) {
    // The server may have said why it stopped reading. If it has not, the next read fails too.
    cannot_write_ = true;
  }
}

void WebSocket::receive_frames(const MessageSink& sink) {
  // A fast server must not keep the caller from its other work.
  for (std::size_t total = 0; total < kSocketBufferBytes;) {
    const auto count = stream_->read(incoming_);
    may_have_unread_bytes_ = count.has_value();
    if (!count) return;
    total += *count;

    unparsed_ = std::string_view(incoming_).substr(0, *count);
    const bool was_parsed = wslay_event_recv(frames_) == 0;
    for (const auto& message : std::exchange(arrived_, {})) sink(message);
    next_ping_ = Deadline(clock_, kTimeBetweenPings);

    is_closed_ = *count == 0 || wslay_event_get_close_received(frames_) != 0;
    if (is_closed_) return;
    if (!was_parsed || wslay_event_want_read(frames_) == 0)
      throw_bad_websocket("the server sent a malformed WebSocket frame");
  }
}

WebSocketReply open_websocket(Request request, const Strings& protocols, const Clock& clock,
                              const std::function<Response(Request)>& send) {
  constexpr std::size_t kKeyBytes = 16;
  const auto key = to_base64(random_bytes(kKeyBytes));
  request.headers["connection"] = "Upgrade";
  request.headers["upgrade"] = "websocket";
  request.headers["sec-websocket-version"] = "13";
  request.headers["sec-websocket-key"] = key;
  request.headers["sec-websocket-protocol"] = join(protocols, ", ");

  std::unique_ptr<ByteStream> stream;
  request.on_upgrade = [&](std::unique_ptr<ByteStream> upgraded) { stream = std::move(upgraded); };
  auto response = send(std::move(request));
  if (!stream) return {.response = std::move(response)};

  if (lookup(response.headers, "sec-websocket-accept") != accept_value(key)) {
    throw_bad_websocket("the server's answer to a WebSocket request is not valid");
  }
  auto protocol = lookup(response.headers, "sec-websocket-protocol");
  if (!contains(protocols, protocol)) throw_bad_websocket("the server does not speak " + join(protocols, " or "));
  auto socket = std::make_unique<WebSocket>(std::move(stream), std::move(protocol), clock);
  return {.response = std::move(response), .socket = std::move(socket)};
}

}  // namespace train
