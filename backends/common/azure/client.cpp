#include "backends/common/azure/client.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <chrono>
#include <utility>

#include "core/document/json.hpp"
#include "core/http/paging.hpp"
#include "core/http/url.hpp"

namespace train::azure {
namespace {

constexpr int kAccepted = 202;
constexpr int kConflict = 409;
constexpr std::chrono::minutes kOperationTimeout(30);

std::string cannot(std::string_view verb, const std::string& path) {
  return fmt::format("cannot {} {}", verb, type_and_name(path));
}

std::string hint_for(const Response& response) {
  if (response.status == 401) return "run `az login`, or check AZURE_CLIENT_ID and its secret";
  if (response.status == 403) return "the login needs a role on the resource group";
  return {};
}

void require_success(const Response& response, const std::string& action) {
  if (response.ok()) return;
  throw reply_error(response, action, describe_error(response.json()["error"]), hint_for(response));
}

// A wrong subscription or group must not pass for "no such job".
bool is_missing(const Response& response) {
  if (response.status != 404) return false;
  const auto code = response.json()["error"]["code"].text();
  return code != "ResourceGroupNotFound" && code != "SubscriptionNotFound";
}

// Resource Manager's details are errors themselves. Batch AI's are pairs of a name and a value.
std::string describe_detail(const Value& detail) {
  if (detail.has("message")) return detail["message"].text();
  return detail["name"].text() + " " + detail["value"].text();
}

}  // namespace

std::string describe_error(const Value& error) {
  auto text = error["message"].text();
  if (!error["code"].empty()) text = error["code"].text() + ": " + text;
  for (const auto& detail : error["details"].items()) text += "; " + describe_detail(detail);
  return text;
}

std::string type_and_name(const std::string& path) {
  const auto parts = split(path, "/");
  return parts.at(parts.size() - 2) + "/" + parts.back();
}

Client::Client(Context& context, std::string endpoint, std::string api_version)
    : context_(context),
      endpoint_(std::move(endpoint)),
      api_version_(std::move(api_version)),
      login_(context.logins.azure(endpoint_)) {}

std::optional<Value> Client::get(const std::string& path) {
  const auto response = send({.url = url_of(path)});
  if (is_missing(response)) return std::nullopt;
  require_success(response, cannot("read", path));
  return response.json();
}

void Client::list(const std::string& method, const std::string& path, const StringMap& query, const Visitor& visit) {
  constexpr std::size_t kMaxPages = 10'000;
  PageGuard pages(path, kMaxPages);

  auto response = send({.method = method, .url = url_of(path, query)});
  while (!is_missing(response)) {
    require_success(response, cannot("read", path));
    const auto page = response.json();
    for (const auto& item : page["value"].items()) visit(item);

    const auto next_url = pages.next(page["nextLink"].text());
    if (next_url.empty()) return;
    response = send({.url = next_url});
  }
}

void Client::put(const std::string& path, const Value& body) {
  await_result(send({.method = "PUT", .url = url_of(path)}, body), cannot("create", path));
}

Value Client::post(const std::string& path, const Value& body) {
  return await_result(send({.method = "POST", .url = url_of(path)}, body), cannot("call", path));
}

void Client::remove(const std::string& path) {
  auto response = send({.method = "DELETE", .url = url_of(path)});
  if (is_missing(response)) return;
  await_result(std::move(response), cannot("delete", path));
}

bool Client::create(const std::string& path, const Value& body, const StringMap& headers) {
  constexpr int kMaxAttempts = 4;
  constexpr Milliseconds kPauseStep(500);

  for (int attempt = 1;; ++attempt) {
    try {
      return try_to_create(path, body, headers);
    } catch (const Error& error) {
      if (error.kind() != ErrorKind::unavailable || attempt == kMaxAttempts) throw;
    }

    // The request may have got through, and its resource may take a moment to show.
    context_.clock.sleep(kPauseStep * attempt);
    if (get(path)) return false;
  }
}

std::string Client::url_of(const std::string& path, StringMap query) const {
  query["api-version"] = api_version_;
  return with_query(endpoint_ + path, query);
}

Response Client::send(Request request, const Value& body) {
  // Links to pages and operations come from the server, and the token must not follow them to another host.
  require_same_origin(request.url, endpoint_);

  std::string json;
  if (!body.is_null()) {
    json = to_json(body);
    request.body = json;
    request.headers["content-type"] = "application/json";
  }
  return context_.http.send(request, &login_);
}

bool Client::try_to_create(const std::string& path, const Value& body, const StringMap& headers) {
  auto response = send({.method = "PUT", .url = url_of(path), .headers = headers, .repeatable = false}, body);
  // A conflict can have other causes than a name that is taken.
  if (response.status == kConflict && get(path)) return false;
  await_result(std::move(response), cannot("create", path));
  return true;
}

// A long-running operation names a URL to poll, in one of two headers:
// https://learn.microsoft.com/azure/azure-resource-manager/management/async-operations
Value Client::await_result(Response response, const std::string& action) {
  require_success(response, action);

  const auto operation_url = lookup(response.headers, "azure-asyncoperation");
  const auto location_url = lookup(response.headers, "location");
  if (!operation_url.empty()) return await_operation(operation_url, std::move(response), action).json();
  if (!location_url.empty()) return await_location(location_url, std::move(response), action).json();
  return response.json();
}

// This URL gives the operation's status in its body.
Response Client::await_operation(const std::string& url, Response response, const std::string& action) {
  const Deadline deadline(context_.clock, kOperationTimeout);
  while (true) {
    pause_before_poll(response, deadline, action);
    response = send({.url = url});

    const auto operation = response.json();
    const auto status = lower(operation["status"].text());
    if (status == "failed" || status == "canceled") {
      throw Error(ErrorKind::rejected, fmt::format("{}: {}", action, describe_error(operation["error"])));
    }
    require_success(response, action);
    if (status == "succeeded") return response;
  }
}

// This URL answers 202 until the operation has ended.
Response Client::await_location(const std::string& url, Response response, const std::string& action) {
  const Deadline deadline(context_.clock, kOperationTimeout);
  while (response.status == kAccepted) {
    pause_before_poll(response, deadline, action);
    response = send({.url = url});
  }
  require_success(response, action);
  return response;
}

void Client::pause_before_poll(const Response& previous, const Deadline& deadline, const std::string& action) {
  constexpr std::int64_t kDefaultSeconds = 2;
  constexpr std::int64_t kMaxSeconds = 10;
  // Keeps "Retry-After: 0" from becoming a busy loop.
  constexpr Milliseconds kMargin(50);

  if (deadline.passed()) {
    throw Error(ErrorKind::unavailable,
                fmt::format("{}: the operation did not finish within {} minutes", action, kOperationTimeout.count()));
  }
  const auto retry_after = to_integer(lookup(previous.headers, "retry-after")).value_or(kDefaultSeconds);
  context_.clock.sleep(Seconds(std::clamp<std::int64_t>(retry_after, 0, kMaxSeconds)) + kMargin);
}

}  // namespace train::azure
