#include "core/http/client.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "core/base/time.hpp"
#include "core/http/retry_after.hpp"
#include "core/http/url.hpp"
#include "core/os/time_limit.hpp"

namespace train {
namespace {

constexpr int kMaxAttempts = 9;
// Where nothing answers at all, the address is more likely wrong than the service busy.
constexpr int kMaxConnectAttempts = 5;
constexpr int kMaxRenewals = 2;
// The first attempt that starts after this much time is the last.
constexpr Seconds kRetryTimeout{90};

// Doubles from 100 ms to 2 s. Up to half as much again is added, so that many clients do not retry in step.
Milliseconds backoff(int attempt, Time now) {
  constexpr Milliseconds kFirstStep{100};
  constexpr Milliseconds kMaxStep{2000};
  const auto step = std::min(kFirstStep * (1 << (attempt - 1)), kMaxStep);

  // The clock's microseconds are random enough for that.
  const auto microseconds = std::chrono::duration_cast<std::chrono::microseconds>(now.time_since_epoch()).count();
  const Milliseconds jitter(microseconds % (step.count() / 2));
  return step + jitter;
}

bool should_retry(const Request& request, const Response& response) {
  // Only "too many requests" promises that the service did nothing.
  return request.repeatable ? response.transient() : response.status == 429;
}

bool should_retry(const Request& request, const ConnectionError& error, int attempt, bool body_delivered) {
  switch (error.stage()) {
    case ConnectionError::Stage::before_sending: return attempt < kMaxConnectAttempts;
    case ConnectionError::Stage::after_sending: return request.repeatable && !body_delivered;
    case ConnectionError::Stage::permanent: return false;
  }
  return false;
}

// If time runs out meanwhile, the user learns what was being retried.
void pause_before_retry(Clock& clock, Milliseconds pause, const std::string& failure) {
  try {
    clock.sleep(pause);
  } catch (const Error& error) {
    if (error.kind() != ErrorKind::timed_out) throw;
    throw Error(ErrorKind::timed_out, fmt::format("{} while retrying: {}", error.what(), failure));
  }
}

}  // namespace

HttpClient::HttpClient(Transport& transport, Clock& clock, Reporter& reporter)
    : transport_(transport), clock_(clock), reporter_(reporter) {}

Response HttpClient::send(const Request& request, Authorizer* authorizer, StatusOf status_of) {
  const Deadline retry_deadline(clock_, kRetryTimeout);
  int renewals = 0;
  bool body_delivered = false;

  for (int attempt = 1;; ++attempt) {
    throw_if_out_of_time();
    // Each attempt is signed anew, because signatures are dated and tokens expire.
    auto signed_request = request;
    if (authorizer) authorizer->authorize(signed_request);
    if (request.on_body) {
      signed_request.on_body = [&](std::string_view bytes) {
        body_delivered = true;
        request.on_body(bytes);
      };
    }

    const bool is_last = attempt >= kMaxAttempts || retry_deadline.passed();
    auto pause = backoff(attempt, clock_.now());
    std::string failure;
    try {
      auto response = send_once(signed_request);
      reporter_.debug(fmt::format("{} {}: {}", request.method, request.url, response.status));
      if (status_of) response.status = status_of(request, response);

      if (response.status == 401 && authorizer && renewals < kMaxRenewals) {
        ++renewals;
        const bool renewed = authorizer->renew();
        if (renewed) continue;
      }
      if (is_last || !should_retry(request, response)) return response;
      pause = std::max<Milliseconds>(pause, retry_after(response));
      failure = fmt::format("{} answered HTTP {}", parse_url(request.url).origin(), response.status);
    } catch (const ConnectionError& error) {
      reporter_.debug(fmt::format("{} {}: {}", request.method, request.url, error.what()));
      if (is_last || !should_retry(request, error, attempt, body_delivered)) throw;
      failure = error.what();
    }
    pause_before_retry(clock_, pause, failure);
  }
}

Milliseconds HttpClient::time_without_reply() const {
  const std::scoped_lock lock(mutex_);
  if (!first_unanswered_) return Milliseconds(0);
  return std::chrono::floor<Milliseconds>(clock_.steady_now() - *first_unanswered_);
}

Response HttpClient::send_once(const Request& request) {
  std::unique_lock lock(mutex_);
  if (!first_unanswered_) first_unanswered_ = clock_.steady_now();
  lock.unlock();

  auto response = transport_.send(request);
  lock.lock();
  first_unanswered_.reset();
  return response;
}

}  // namespace train
