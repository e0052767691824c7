#pragma once

#include <poll.h>

#include <functional>
#include <memory>
#include <optional>
#include <string>
#include <string_view>

#include "backends/common/kubernetes/client/api.hpp"
#include "core/http/websocket.hpp"

// A pod's exec and portforward subresources. Each is a WebSocket whose messages start with the number of a channel.
// https://github.com/kubernetes/enhancements/tree/master/keps/sig-api-machinery/4006-transition-spdy-to-websockets
//
// Nothing here blocks once it is open. Wait with `wait`, or with poll(2) on `poll_request`, and then call `pump`.
namespace train::k8s {

using ByteSink = std::function<void(std::string_view bytes)>;

struct PodCommand {
  std::string pod;
  std::string container;
  Strings command;
  bool has_input = false;
  // A terminal has no separate stream for errors.
  bool has_terminal = false;
  // False asks for the older protocol, which the API server passes on as it is. It has to translate the newer one.
  bool may_close_input = true;
};

// A command that runs in a container.
class RemoteCommand {
 public:
  // Throws ApiError if the server refuses.
  RemoteCommand(Api& api, const PodCommand& command, ByteSink on_output, ByteSink on_errors);

  // Queues input. A caller with much to send waits until `queued_bytes` is small.
  void write(std::string_view bytes);
  [[nodiscard]] std::size_t queued_bytes() const { return socket_->queued_bytes(); }
  // False before Kubernetes 1.30, where the command never sees the end of its input.
  [[nodiscard]] bool can_close_input() const;
  void close_input();
  void resize(int columns, int rows);

  [[nodiscard]] pollfd poll_request() const { return socket_->poll_request(); }
  void wait(Milliseconds timeout) const { socket_->wait(timeout); }
  // Sends what it can, and delivers what has arrived. Throws ConnectionError if the connection breaks, and Error if the
  // command could not be started.
  void pump();
  // Nothing until the command has ended, and all its output is delivered.
  [[nodiscard]] std::optional<int> exit_code() const { return exit_code_; }

 private:
  void receive(std::string_view message);
  void read_result();

  std::string pod_;
  ByteSink on_output_;
  ByteSink on_errors_;
  std::unique_ptr<WebSocket> socket_;
  // The Status that the server sends last.
  std::string result_;
  std::optional<int> exit_code_;
};

struct CommandResult {
  int exit_code = 0;
  std::string output;
  std::string errors;
};

// Runs a command that needs no input and prints little.
CommandResult run_in_pod(Api& api, const PodCommand& command);

// One TCP connection to a port of a pod. The protocol cannot close one direction alone.
class PortTunnel {
 public:
  // Throws ApiError if the server refuses.
  PortTunnel(Api& api, const std::string& pod, int port, ByteSink on_data);

  void write(std::string_view bytes);
  [[nodiscard]] std::size_t queued_bytes() const { return socket_->queued_bytes(); }

  [[nodiscard]] pollfd poll_request() const { return socket_->poll_request(); }
  // Sends what it can, and delivers what has arrived. Throws ConnectionError if the connection breaks.
  void pump();
  [[nodiscard]] bool is_closed() const { return socket_->is_closed(); }
  // What the node said went wrong, such as that nothing listens on the port. Empty if nothing did.
  [[nodiscard]] const std::string& failure() const { return failure_; }

 private:
  void receive(std::string_view message);

  ByteSink on_data_;
  std::unique_ptr<WebSocket> socket_;
  bool data_has_begun_ = false;
  bool errors_have_begun_ = false;
  std::string failure_;
};

}  // namespace train::k8s
