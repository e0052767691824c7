#pragma once

#include <memory>
#include <string>
#include <string_view>

#include "core/http/transport.hpp"

namespace train {

// A server that accepts one WebSocket. Its framing is written from RFC 6455, section 5.2.
class ScriptedSocketServer : public Transport {
 public:
  Response send(const Request& received) override;
  std::unique_ptr<StreamGroup> make_stream_group() override { return nullptr; }

  // These two take at most 125 bytes.
  void send_message(std::string_view bytes) { send_frame(0x82, bytes); }
  void send_frame(int first_byte, std::string_view bytes);
  // The payloads of the client's frames so far.
  [[nodiscard]] Strings received_messages() const;

  // The answer to the handshake. A header that is set here is not replaced.
  Response reply{.status = 101};
  Request request;

  std::string to_client;
  std::string from_client;
  // How much more the client can write before it would block.
  std::size_t room = std::string::npos;
  bool has_hung_up = false;
};

}  // namespace train
