#include "core/http/client.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "core/base/time.hpp"
#include "core/document/json.hpp"
#include "core/os/signals.hpp"

namespace train {
namespace {

constexpr int kMostAttempts = 9;
// Where nothing answers at all, the address is more likely wrong than the service busy.
constexpr int kMostConnectAttempts = 5;

Milliseconds backoff(int attempt, Time now) {
  const auto step = std::min(Milliseconds(50) * (1 << attempt), Milliseconds(2000));
  const auto jitter = now.time_since_epoch().count() / 1000 % (step.count() / 2);
  return step + Milliseconds(jitter);
}

}  // namespace

HttpClient::HttpClient(Transport& transport, Clock& clock, Reporter& reporter)
    : transport_(transport), clock_(clock), reporter_(reporter) {}

Response HttpClient::send(const Request& request, Authorizer* authorizer) {
  int renewals = 0;
  bool delivered = false;
  const Deadline give_up(clock_, Seconds(90));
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
    auto pause = backoff(attempt, clock_.now());
    try {
      auto response = transport_.send(signed_request);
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
    clock_.sleep(pause);
  }
}

}  // namespace train
