// libcurl cannot hand over a connection after a 101 reply, but it can before the request. So it connects, through any
// proxy and with TLS, and the one request and its reply's head are written and read here.

#include "core/http/upgrade.hpp"

#include <fmt/format.h>
#include <poll.h>

#include <algorithm>
#include <array>
#include <utility>

#include "core/http/byte_stream.hpp"
#include "core/http/transfer.hpp"
#include "core/os/signals.hpp"

namespace train {
namespace {

class CurlConnection : public ByteStream {
 public:
  CurlConnection(std::unique_ptr<Transfer> connected, const Request& request)
      : transfer_(std::move(connected)), origin_(parse_url(request.url).origin()) {
    curl_easy_getinfo(transfer_->handle(), CURLINFO_ACTIVESOCKET, &socket_);
  }

  std::optional<std::size_t> read(std::span<char> buffer) override {
    if (!unread_.empty()) {
      const auto count = unread_.copy(buffer.data(), buffer.size());
      unread_.erase(0, count);
      return count;
    }

    std::size_t count = 0;
    const auto result = curl_easy_recv(transfer_->handle(), buffer.data(), buffer.size(), &count);
    if (result == CURLE_AGAIN) return std::nullopt;
    if (result != CURLE_OK) throw_broken(curl_easy_strerror(result));
    return count;
  }

  std::size_t write(std::string_view bytes) override {
    std::size_t count = 0;
    const auto result = curl_easy_send(transfer_->handle(), bytes.data(), bytes.size(), &count);
    if (result == CURLE_AGAIN) return 0;
    if (result != CURLE_OK) throw_broken(curl_easy_strerror(result));
    return count;
  }

  [[nodiscard]] int descriptor() const override { return socket_; }

  Response exchange_heads(const Request& request) {
    // The connection may have been made before the request was known.
    Transfer heads;
    heads.prepare(request, Transfer::Mode::connection_only);
    write_all(heads.request_head());

    constexpr std::string_view kEndOfHead = "\r\n\r\n";
    std::string reply;
    while (!contains(reply, kEndOfHead)) {
      if (!read_more(reply)) throw_broken("the server closed it without an answer");
    }
    const auto head_size = reply.find(kEndOfHead);
    unread_ = reply.substr(head_size + kEndOfHead.size());
    return heads.parse_reply_head(reply.substr(0, head_size));
  }

  // A refusal's body is only for its message, so one of unknown length is left unread.
  void read_body(Response& response) {
    const auto length = to_integer(lookup(response.headers, "content-length")).value_or(0);
    while (std::ssize(response.body) < length) {
      if (!read_more(response.body)) return;
    }
  }

 private:
  [[noreturn]] void throw_broken(std::string_view cause) const {
    throw ConnectionError(ConnectionError::Stage::after_sending,
                          fmt::format("the connection to {} broke: {}", origin_, cause));
  }

  void wait_until(short event) const {
    constexpr int kStepMilliseconds = 250;
    constexpr int kMaxSteps = 180;  // 45 seconds, as for any other write
    pollfd request{.fd = socket_, .events = event};
    for (int step = 0; step < kMaxSteps; ++step) {
      const bool is_ready = ::poll(&request, 1, kStepMilliseconds) > 0;
      throw_if_interrupted();
      if (is_ready) return;
    }
    throw_broken("the server did not answer");
  }

  void write_all(std::string_view bytes) {
    while (!bytes.empty()) {
      wait_until(POLLOUT);
      bytes.remove_prefix(write(bytes));
    }
  }

  // False at the end of the stream.
  bool read_more(std::string& text) {
    if (std::ssize(text) > kMiB) throw_broken("the reply is larger than the limit of 1 MiB");
    std::array<char, 4 * kKiB> buffer{};
    while (true) {
      if (const auto count = read(buffer)) {
        text.append(buffer.data(), *count);
        return *count > 0;
      }
      wait_until(POLLIN);
    }
  }

  std::unique_ptr<Transfer> transfer_;
  std::string origin_;
  curl_socket_t socket_ = CURL_SOCKET_BAD;
  // What came with the reply's head, and belongs after it.
  std::string unread_;
};

int abort_if_abandoned(void* is_abandoned, curl_off_t, curl_off_t, curl_off_t, curl_off_t) {
  return *static_cast<std::atomic<bool>*>(is_abandoned) ? 1 : 0;
}

}  // namespace

EarlyConnection::EarlyConnection(const Request& request)
    : origin_(parse_url(request.url).origin()), transfer_(std::make_unique<Transfer>()) {
  transfer_->prepare(request, Transfer::Mode::connection_only);
  // The thread must not look at the TimeLimit, which the main one may replace at any time.
  CURL* curl = transfer_->handle();
  curl_easy_setopt(curl, CURLOPT_XFERINFOFUNCTION, abort_if_abandoned);
  curl_easy_setopt(curl, CURLOPT_XFERINFODATA, &is_abandoned_);
  has_connected_ = std::async(std::launch::async, [curl] { return curl_easy_perform(curl) == CURLE_OK; });
}

EarlyConnection::~EarlyConnection() { is_abandoned_ = true; }

std::unique_ptr<Transfer> EarlyConnection::take(const Request& request) {
  if (parse_url(request.url).origin() != origin_) return nullptr;
  while (has_connected_.wait_for(Milliseconds(100)) != std::future_status::ready) throw_if_interrupted();
  return has_connected_.get() ? std::move(transfer_) : nullptr;
}

Response send_upgrade_request(const Request& request, EarlyConnection* early) {
  constexpr int kSwitchingProtocols = 101;
  auto transfer = early ? early->take(request) : nullptr;
  if (!transfer) {
    transfer = std::make_unique<Transfer>();
    transfer->prepare(request, Transfer::Mode::connection_only);
    transfer->run();
  }

  auto connection = std::make_unique<CurlConnection>(std::move(transfer), request);
  auto response = connection->exchange_heads(request);
  if (response.status == kSwitchingProtocols) {
    request.on_upgrade(std::move(connection));
  } else {
    connection->read_body(response);
  }
  return response;
}

}  // namespace train
