#pragma once

#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "core/os/files.hpp"

// TCP on this machine's loopback addresses. No socket from here blocks.
namespace train {

struct Listener {
  int port = 0;
  // For 127.0.0.1, and for ::1 if this machine has IPv6.
  std::vector<File> sockets;
};

// Port 0 picks a free one. Nothing if the port is in use.
std::optional<Listener> listen_on_loopback(int port);
// Not open if no connection could be taken.
File accept_connection(const File& listening_socket);
// Not open if nothing listens on the port.
File connect_to_loopback(int port);

// What has arrived, which may be "". Nothing once the peer sends no more. Throws if the connection is broken.
std::optional<std::string> receive_some(const File& socket);
// Sends what it can, and removes that from `bytes`. Throws if the connection is broken.
void send_some(const File& socket, std::string& bytes);
// Tells the peer that no more will be sent.
void end_sending(const File& socket);

}  // namespace train
