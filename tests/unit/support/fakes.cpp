#include "unit/support/fakes.hpp"

#include <algorithm>
#include <stdexcept>
#include <utility>

#include "core/document/json.hpp"
#include "core/os/time_limit.hpp"

namespace train {
namespace {

using OpenedStreams = std::vector<std::shared_ptr<FakeTransport::Stream>>;

SentRequest copy_of(const Request& request) {
  return {.method = request.method, .url = request.url, .headers = request.headers, .body = std::string(request.body)};
}

// What the client's end of a stream has seen so far.
struct Delivery {
  std::shared_ptr<FakeTransport::Stream> script;
  std::function<void(std::string_view)> on_body;
  bool ended = false;
};

class FakeStream : public HttpStream {
 public:
  explicit FakeStream(std::shared_ptr<Delivery> delivery) : delivery_(std::move(delivery)) {}
  ~FakeStream() override { delivery_->script->closed = true; }

  [[nodiscard]] bool ended() const override { return delivery_->ended; }
  [[nodiscard]] const std::optional<Response>& response() const override { return delivery_->script->response; }

 private:
  std::shared_ptr<Delivery> delivery_;
};

class FakeStreamGroup : public StreamGroup {
 public:
  explicit FakeStreamGroup(OpenedStreams& opened) : opened_(opened) {}

  std::unique_ptr<HttpStream> open(const Request& request) override {
    opened_.push_back(std::make_shared<FakeTransport::Stream>(FakeTransport::Stream{.request = copy_of(request)}));
    deliveries_.push_back(std::make_shared<Delivery>(Delivery{opened_.back(), request.on_body}));
    return std::make_unique<FakeStream>(deliveries_.back());
  }

  void pump(Milliseconds) override {
    for (const auto& delivery : deliveries_) {
      auto& script = *delivery->script;
      if (script.closed || delivery->ended) continue;
      const auto bytes = std::exchange(script.pending_bytes, {});
      if (!bytes.empty()) delivery->on_body(bytes);
      delivery->ended = script.ending;
    }
  }

 private:
  OpenedStreams& opened_;
  std::vector<std::shared_ptr<Delivery>> deliveries_;
};

}  // namespace

Time FakeClock::now() const { return std::chrono::sys_days(std::chrono::year(2026) / 1 / 1) + elapsed_; }

void FakeClock::sleep(Milliseconds duration) {
  duration = std::min(duration, time_left().value_or(duration));
  elapsed_ += duration;
  slept_ += duration;
  throw_if_out_of_time();
}

FakeTransport::FakeTransport(const std::vector<Response>& replies) {
  for (const auto& response : replies) reply(response);
}

void FakeTransport::reply(Response response) {
  script_.emplace_back([response = std::move(response)](const SentRequest&) { return response; });
}

void FakeTransport::reply_json(const Value& body, int status) { reply({.status = status, .body = to_json(body)}); }

void FakeTransport::fail(ConnectionError::Stage stage) {
  script_.emplace_back(
      [stage](const SentRequest& request) -> Response { throw ConnectionError(stage, "cannot reach " + request.url); });
}

Response FakeTransport::send(const Request& request) {
  const std::scoped_lock lock(mutex_);
  requests_.push_back(copy_of(request));
  Handler handler = fallback_;
  if (!script_.empty()) {
    handler = std::move(script_.front());
    script_.pop_front();
  }
  if (!handler) throw std::logic_error("unexpected request: " + request.method + " " + request.url);

  auto response = handler(requests_.back());
  if (request.on_body && response.ok()) {
    // A streamed body is not kept in the response.
    request.on_body(response.body);
    response.body.clear();
  }
  return response;
}

std::unique_ptr<StreamGroup> FakeTransport::make_stream_group() { return std::make_unique<FakeStreamGroup>(streams_); }

}  // namespace train
