#include "core/http/client.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "core/base/time.hpp"
#include "core/document/json.hpp"
#include "core/http/transfer.hpp"
#include "core/os/signals.hpp"

namespace train {
namespace {

constexpr int kMostAttempts = 9;
// Where nothing answers at all, the address is more likely wrong than the service busy.
constexpr int kMostConnectAttempts = 5;

Milliseconds backoff(int attempt) {
  const auto step = std::min(Milliseconds(50) * (1 << attempt), Milliseconds(2000));
  const auto jitter = now().time_since_epoch().count() / 1000 % (step.count() / 2);
  return step + Milliseconds(jitter);
}

}  // namespace

bool Response::transient() const { return status == 408 || status == 429 || (status >= 500 && status != 501); }

Value Response::json() const {
  try {
    return parse_json(body).value_or(Value());
  } catch (const Error& error) {
    throw Error(ErrorKind::unavailable, std::string("cannot use the service's ") + error.what());
  }
}

HttpClient::HttpClient(Reporter& reporter) : reporter_(reporter) {}
HttpClient::~HttpClient() = default;

Response HttpClient::send_once(const Request& request) {
  std::unique_ptr<Transfer> transfer;
  if (const std::scoped_lock lock(mutex_); !idle_.empty()) {
    transfer = std::move(idle_.back());
    idle_.pop_back();
  }
  if (!transfer) transfer = std::make_unique<Transfer>();
  transfer->prepare(request);
  auto response = transfer->run();
  const std::scoped_lock lock(mutex_);
  idle_.push_back(std::move(transfer));
  return response;
}

Response HttpClient::send(const Request& request, Authorizer* authorizer) {
  int renewals = 0;
  bool delivered = false;
  const Deadline give_up(Seconds(90));
  for (int attempt = 1;; ++attempt) {
    auto signed_request = request;
    if (authorizer) authorizer->authorize(signed_request);
    if (request.on_body) {
      signed_request.on_body = [&](std::string_view bytes) {
        delivered = true;
        request.on_body(bytes);
      };
    }
    const bool last = attempt >= kMostAttempts || give_up.passed();
    auto pause = backoff(attempt);
    try {
      auto response = send_once(signed_request);
      reporter_.debug(fmt::format("{} {}: {}", request.method, request.url, response.status));
      if (response.status == 401 && authorizer && renewals++ < 2 && authorizer->renew()) continue;
      if (last || !response.transient() || (!request.repeatable && response.status != 429)) return response;
      const auto asked =
          std::clamp<std::int64_t>(to_integer(lookup(response.headers, "retry-after")).value_or(0), 0, 60);
      pause = std::max<Milliseconds>(pause, Seconds(asked));
    } catch (const ConnectionError& error) {
      reporter_.debug(fmt::format("{} {}: {}", request.method, request.url, error.what()));
      using enum ConnectionError::Stage;
      const bool again = error.stage() == before_sending
                             ? attempt < kMostConnectAttempts
                             : error.stage() == after_sending && request.repeatable && !delivered;
      if (last || !again) throw;
    }
    pause_for(pause);
  }
}

Error reply_error(const Response& response, std::string_view action, std::string said, std::string hint) {
  if (response.status >= 300 && response.status < 400) said = "a redirect, which train does not follow";
  if (said.empty()) said = trim(response.body.substr(0, 300));
  constexpr std::size_t kLongestMessage = 4000;
  return {response.transient() ? ErrorKind::unavailable : ErrorKind::rejected,
          fmt::format("{}: {}{}(HTTP {})", action, said.substr(0, kLongestMessage), said.empty() ? "" : " ",
                      response.status),
          std::move(hint)};
}

}  // namespace train
