#include "core/http/curl_transport.hpp"

#include <unistd.h>

#include <algorithm>
#include <mutex>
#include <optional>
#include <set>
#include <string>
#include <tuple>
#include <utility>
#include <vector>

#include "core/http/transfer.hpp"
#include "core/http/upgrade.hpp"
#include "core/os/signals.hpp"
#include "core/os/time_limit.hpp"

namespace train {
namespace {

class CurlStream : public HttpStream {
 public:
  CurlStream(CURLM* multi, const Request& request) : multi_(multi) {
    transfer_.prepare(request, Transfer::Mode::stream);
    curl_easy_setopt(transfer_.handle(), CURLOPT_PRIVATE, this);
    curl_multi_add_handle(multi_, transfer_.handle());
  }
  ~CurlStream() override { curl_multi_remove_handle(multi_, transfer_.handle()); }

  [[nodiscard]] bool ended() const override { return ended_; }
  [[nodiscard]] const std::optional<Response>& response() const override { return response_; }

  void end(CURLcode result) {
    ended_ = true;
    try {
      response_ = transfer_.finish(result);
    } catch (const ConnectionError&) {
      response_.reset();  // its owner opens a new one
    }
  }

 private:
  CURLM* multi_;
  Transfer transfer_;
  bool ended_ = false;
  std::optional<Response> response_;
};

class CurlStreamGroup : public StreamGroup {
 public:
  std::unique_ptr<HttpStream> open(const Request& request) override {
    return std::make_unique<CurlStream>(multi_.get(), request);
  }

  void pump(Milliseconds timeout) override {
    curl_multi_poll(multi_.get(), nullptr, 0, static_cast<int>(timeout.count()), nullptr);
    throw_if_interrupted();

    int still_running = 0;
    curl_multi_perform(multi_.get(), &still_running);

    // libcurl has one message for each transfer that has ended.
    while (true) {
      int messages_left = 0;
      const CURLMsg* message = curl_multi_info_read(multi_.get(), &messages_left);
      if (!message) return;

      CurlStream* stream = nullptr;
      curl_easy_getinfo(message->easy_handle, CURLINFO_PRIVATE, &stream);
      stream->end(message->data.result);
    }
  }

 private:
  std::unique_ptr<CURLM, decltype(&curl_multi_cleanup)> multi_{curl_multi_init(), curl_multi_cleanup};
};

class CurlTransport : public Transport {
 public:
  Response send(const Request& request) override {
    if (request.on_upgrade) return send_upgrade_request(request, take_early_connection().get());

    auto transfer = take_idle_transfer();
    transfer->prepare(request, Transfer::Mode::single_request);
    transfer->set_stall_timeout(stall_timeout_for(request));
    Response response;
    try {
      response = transfer->run();
    } catch (const Error&) {
      if (transfer->has_stalled()) note_stall(request);
      throw;
    }

    const std::scoped_lock lock(mutex_);
    idle_.push_back(std::move(transfer));
    return response;
  }

  std::unique_ptr<StreamGroup> make_stream_group() override { return std::make_unique<CurlStreamGroup>(); }

  void expect_upgrade(const Request& request) override {
    const std::scoped_lock lock(mutex_);
    early_connection_ = std::make_unique<EarlyConnection>(request);
  }

 private:
  std::unique_ptr<EarlyConnection> take_early_connection() {
    const std::scoped_lock lock(mutex_);
    return std::move(early_connection_);
  }

  // A read is soon sent again, since its connection has most likely died. If the server is only slow, the next attempt
  // gives it the time that a write gets.
  Seconds stall_timeout_for(const Request& request) {
    constexpr Seconds kShortest{2};
    constexpr Seconds kShort{15};
    constexpr Seconds kLong{45};
    const bool is_read = request.method == "GET" || request.method == "HEAD";
    const std::scoped_lock lock(mutex_);
    if (!is_read || stalled_urls_.contains(request.url)) return kLong;

    // Most of a short time limit is kept for that attempt.
    const auto left = time_left();
    return left ? std::clamp(std::chrono::floor<Seconds>(*left / 3), kShortest, kShort) : kShort;
  }

  void note_stall(const Request& request) {
    const std::scoped_lock lock(mutex_);
    stalled_urls_.insert(request.url);
    // Whatever silenced this connection may have done the same to the others.
    idle_.clear();
  }

  // An idle handle still holds its connection, which saves the next request a TLS handshake.
  std::unique_ptr<Transfer> take_idle_transfer() {
    const std::scoped_lock lock(mutex_);
    if (owner_ != getpid()) abandon_inherited_connections();
    if (idle_.empty()) return std::make_unique<Transfer>();
    auto transfer = std::move(idle_.back());
    idle_.pop_back();
    return transfer;
  }

  // After a fork they are the parent's, so they may be neither used nor shut down.
  void abandon_inherited_connections() {
    for (auto& transfer : idle_) std::ignore = transfer.release();
    idle_.clear();
    owner_ = getpid();
  }

  std::mutex mutex_;
  pid_t owner_ = getpid();
  std::vector<std::unique_ptr<Transfer>> idle_;
  std::set<std::string> stalled_urls_;
  std::unique_ptr<EarlyConnection> early_connection_;
};

}  // namespace

std::unique_ptr<Transport> make_curl_transport() { return std::make_unique<CurlTransport>(); }

}  // namespace train
