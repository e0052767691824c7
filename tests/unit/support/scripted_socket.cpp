#include "unit/support/scripted_socket.hpp"

#include <algorithm>

#include "core/base/digest.hpp"
#include "core/http/byte_stream.hpp"

namespace train {
namespace {

class ScriptedConnection : public ByteStream {
 public:
  explicit ScriptedConnection(ScriptedSocketServer& server) : server_(server) {}

  std::optional<std::size_t> read(std::span<char> buffer) override {
    if (server_.to_client.empty() && !server_.has_hung_up) return std::nullopt;
    // A few bytes at a time, so that every frame arrives in pieces.
    const auto count = server_.to_client.copy(buffer.data(), 3);
    server_.to_client.erase(0, count);
    return count;
  }

  std::size_t write(std::string_view bytes) override {
    const auto count = std::min(bytes.size(), server_.room);
    server_.room -= count;
    server_.from_client += bytes.substr(0, count);
    return count;
  }

  [[nodiscard]] int descriptor() const override { return -1; }

 private:
  ScriptedSocketServer& server_;
};

// Takes `count` bytes from the front, as a big-endian number.
std::size_t take_number(std::string_view& bytes, std::size_t count) {
  std::size_t number = 0;
  for (const char byte : bytes.substr(0, count)) number = (number << 8U) | static_cast<unsigned char>(byte);
  bytes.remove_prefix(count);
  return number;
}

}  // namespace

Response ScriptedSocketServer::send(const Request& received) {
  request = received;
  if (reply.status != 101) return reply;

  const auto hash = sha1_hex(request.headers["sec-websocket-key"] + "258EAFA5-E914-47DA-95CA-C5AB0DC85B11");
  reply.headers.try_emplace("sec-websocket-accept", to_base64(from_hex(hash).value_or("")));
  reply.headers.try_emplace("sec-websocket-protocol", cut(request.headers["sec-websocket-protocol"], ",").first);
  request.on_upgrade(std::make_unique<ScriptedConnection>(*this));
  return reply;
}

void ScriptedSocketServer::send_frame(int first_byte, std::string_view bytes) {
  to_client += static_cast<char>(first_byte);
  to_client += static_cast<char>(bytes.size());
  to_client += bytes;
}

Strings ScriptedSocketServer::received_messages() const {
  Strings messages;
  std::string_view rest = from_client;
  while (!rest.empty()) {
    auto length = take_number(rest, 2) & 0x7FU;
    if (length >= 126) length = take_number(rest, length == 126 ? 2 : 8);

    const auto mask = rest.substr(0, 4);
    std::string payload(rest.substr(4, length));
    for (std::size_t i = 0; i < payload.size(); ++i) payload[i] = static_cast<char>(payload[i] ^ mask[i % 4]);
    messages.push_back(payload);
    rest.remove_prefix(4 + length);
  }
  return messages;
}

}  // namespace train
