#include "backends/common/kubernetes/client/pod_streams.hpp"

#include <fmt/format.h>

#include <utility>

#include "core/document/json.hpp"
#include "core/http/url.hpp"

namespace train::k8s {
namespace {

// The later one adds only a way to close a channel.
constexpr const char* kChannelsV4 = "v4.channel.k8s.io";
constexpr const char* kChannelsV5 = "v5.channel.k8s.io";

// The channels of exec.
constexpr char kInputChannel = 0;
constexpr char kOutputChannel = 1;
constexpr char kErrorsChannel = 2;
constexpr char kResultChannel = 3;
constexpr char kResizeChannel = 4;
constexpr char kCloseChannel = '\xff';
// Those of portforward.
constexpr char kPortDataChannel = 0;
constexpr char kPortErrorsChannel = 1;

void send_on_channel(WebSocket& socket, char channel, std::string_view bytes) {
  // The server holds a whole message in memory, and refuses a very large one.
  constexpr std::size_t kMaxMessageBytes = 128 * kKiB;
  for (std::size_t start = 0; start < bytes.size(); start += kMaxMessageBytes) {
    std::string message(1, channel);
    message += bytes.substr(start, kMaxMessageBytes);
    socket.send(message);
  }
}

// `action` completes "cannot ...".
std::unique_ptr<WebSocket> open_subresource(Api& api, Request request, const Strings& protocols,
                                            const std::string& action) {
  const auto send = [&](Request handshake) { return api.send(std::move(handshake)); };
  auto reply = open_websocket(std::move(request), protocols, api.context().clock, send);
  if (!reply.socket) throw api.error(reply.response, action);
  return std::move(reply.socket);
}

// The API server translates v5, and can then lose the end of an output that is read slowly, with no error.
// https://github.com/kubernetes/kubernetes/issues/124571
Strings protocols_for(const PodCommand& command) {
  if (command.has_input && command.may_close_input) return {kChannelsV5, kChannelsV4};
  return {kChannelsV4};
}

Request exec_request(const Api& api, const PodCommand& command) {
  StringMap options{{"container", command.container}, {"stdout", "true"}};
  if (command.has_input) options["stdin"] = "true";
  options[command.has_terminal ? "tty" : "stderr"] = "true";

  auto url = with_query(api.path(kPod, command.pod) + "/exec", options);
  for (const auto& word : command.command) url += "&command=" + url_encode(word);
  return {.url = std::move(url), .repeatable = false};
}

}  // namespace

RemoteCommand::RemoteCommand(Api& api, const PodCommand& command, ByteSink on_output, ByteSink on_errors)
    : pod_(command.pod),
      on_output_(std::move(on_output)),
      on_errors_(std::move(on_errors)),
      socket_(open_subresource(api, exec_request(api, command), protocols_for(command),
                               "run a command in the pod " + command.pod)) {}

void RemoteCommand::write(std::string_view bytes) { send_on_channel(*socket_, kInputChannel, bytes); }

bool RemoteCommand::can_close_input() const { return socket_->protocol() == kChannelsV5; }

void RemoteCommand::close_input() {
  if (can_close_input()) send_on_channel(*socket_, kCloseChannel, std::string(1, kInputChannel));
}

void RemoteCommand::resize(int columns, int rows) {
  send_on_channel(*socket_, kResizeChannel, to_json(Map{{"Width", columns}, {"Height", rows}}));
}

void RemoteCommand::pump() {
  if (exit_code_) return;
  try {
    socket_->pump([this](std::string_view message) { receive(message); });
  } catch (const ConnectionError&) {
    // A server that has sent the result may drop the connection rather than close it.
    if (result_.empty()) throw;
  }

  if (!result_.empty()) {
    read_result();
  } else if (socket_->is_closed()) {
    throw ConnectionError(ConnectionError::Stage::after_sending,
                          fmt::format("the connection to the pod {} closed before the command had ended", pod_));
  }
}

void RemoteCommand::receive(std::string_view message) {
  const char channel = message.front();
  const auto bytes = message.substr(1);
  if (bytes.empty()) return;
  if (channel == kOutputChannel) on_output_(bytes);
  if (channel == kErrorsChannel) on_errors_(bytes);
  if (channel == kResultChannel) result_ += bytes;
}

void RemoteCommand::read_result() {
  const auto result = Response{.body = result_}.json();
  if (result["status"].text() == "Success") {
    exit_code_ = 0;
    return;
  }

  const auto code = to_integer(result["details"]["causes"].find("reason", "ExitCode")["message"].text());
  if (!code) {
    const auto cause = result.is_map() ? result["message"].text() : result_;
    throw Error(ErrorKind::rejected, fmt::format("cannot run a command in the pod {}: {}", pod_, cause));
  }
  exit_code_ = static_cast<int>(*code);
}

CommandResult run_in_pod(Api& api, const PodCommand& command) {
  CommandResult result;
  const auto keep_in = [](std::string& text) {
    return [&text](std::string_view bytes) {
      if (std::ssize(text) > 32 * kMiB) throw Error(ErrorKind::rejected, "a command in a pod printed over 32 MiB");
      text += bytes;
    };
  };

  RemoteCommand remote(api, command, keep_in(result.output), keep_in(result.errors));
  while (true) {
    remote.pump();
    if (const auto code = remote.exit_code()) {
      result.exit_code = *code;
      return result;
    }
    remote.wait(Seconds(1));
  }
}

PortTunnel::PortTunnel(Api& api, const std::string& pod, int port, ByteSink on_data)
    : on_data_(std::move(on_data)),
      socket_(open_subresource(api, {.url = fmt::format("{}/portforward?ports={}", api.path(kPod, pod), port)},
                               {kChannelsV4}, "forward a port of the pod " + pod)) {}

void PortTunnel::write(std::string_view bytes) { send_on_channel(*socket_, kPortDataChannel, bytes); }

void PortTunnel::pump() {
  socket_->pump([this](std::string_view message) { receive(message); });
}

void PortTunnel::receive(std::string_view message) {
  // The first message on each channel is the port's number.
  const char channel = message.front();
  const auto bytes = message.substr(1);
  if (channel == kPortDataChannel) {
    if (data_has_begun_) on_data_(bytes);
    data_has_begun_ = true;
  } else if (channel == kPortErrorsChannel) {
    if (errors_have_begun_) failure_ += bytes;
    errors_have_begun_ = true;
  }
}

}  // namespace train::k8s
