#include "backends/common/azure/client.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "backends/common/azure/settings.hpp"
#include "core/document/json.hpp"
#include "core/http/paging.hpp"
#include "core/http/url.hpp"
#include "core/os/real_clock.hpp"
#include "core/os/signals.hpp"

namespace train::azure {
namespace {

std::string action_of(std::string_view method, const std::string& path) {
  const auto parts = split(path, "/");
  const auto verb = method == "GET" ? "read" : method == "PUT" ? "create" : method == "DELETE" ? "delete" : "call";
  return fmt::format("cannot {} {}/{}", verb, parts.at(parts.size() - 2), parts.back());
}

Error failure(const Response& response, const std::string& action) {
  const auto* hint = response.status == 401   ? "run `az login`, or check AZURE_CLIENT_ID and its secret"
                     : response.status == 403 ? "the login needs a role on the resource group"
                                              : "";
  return reply_error(response, action, describe_error(response.json()["error"]), hint);
}

// A wrong subscription or group must not pass for "no such job".
bool is_missing(const Response& response) {
  const auto code = response.status == 404 ? response.json()["error"]["code"].text() : "";
  return response.status == 404 && code != "ResourceGroupNotFound" && code != "SubscriptionNotFound";
}

}  // namespace

std::string describe_error(const Value& error) {
  auto text = error["code"].empty() ? error["message"].text() : error["code"].text() + ": " + error["message"].text();
  for (const auto& detail : error["details"].items())
    text += "; " +
            (detail.has("message") ? detail["message"].text() : detail["name"].text() + " " + detail["value"].text());
  return text;
}

Client::Client(const SettingValues& settings, Context& context, std::string api_version)
    : http_(context.http),
      endpoint_(parse_url(settings.get(kEndpoint, "https://management.azure.com")).origin()),
      api_version_(std::move(api_version)),
      login_(context.logins.azure(endpoint_)) {}

std::string Client::url_of(const std::string& path, StringMap query) const {
  query["api-version"] = api_version_;
  return with_query(endpoint_ + path, query);
}

Response Client::request(const char* method, const std::string& url, const Value& body, Request extras) {
  require_same_origin(url, endpoint_);
  const auto text = body.is_null() ? "" : to_json(body);
  extras.method = method;
  extras.url = url;
  extras.body = text;
  if (!text.empty()) extras.headers["content-type"] = "application/json";
  return http_.send(extras, &login_);
}

std::optional<Value> Client::get(const std::string& path) {
  const auto response = request("GET", url_of(path), {});
  if (is_missing(response)) return std::nullopt;
  if (!response.ok()) throw failure(response, action_of("GET", path));
  return response.json();
}

void Client::list(const char* method, const std::string& path, const StringMap& query,
                  const std::function<void(const Value&)>& visit) {
  PageGuard pages(path, 10'000);
  for (auto url = url_of(path, query); !url.empty(); method = "GET") {
    const auto response = request(method, url, {});
    if (is_missing(response)) return;
    if (!response.ok()) throw failure(response, action_of("GET", path));
    const auto page = response.json();
    for (const auto& item : page["value"].items()) visit(item);
    url = pages.next(page["nextLink"].text());
  }
}

Value Client::finish(Response response, const std::string& action) {
  const auto operation = lookup(response.headers, "azure-asyncoperation");
  const auto link = operation.empty() ? lookup(response.headers, "location") : operation;
  const Deadline timeout(real_clock(), Seconds(1800));
  for (bool running = response.ok() && !link.empty() && (response.status == 202 || !operation.empty()); running;) {
    if (timeout.passed()) throw Error(ErrorKind::unavailable, action + ": the operation has not ended in 30 minutes");
    real_clock().sleep(
        Seconds(std::clamp<std::int64_t>(to_integer(lookup(response.headers, "retry-after")).value_or(2), 0, 10)) +
        Milliseconds(50));
    response = request("GET", link, {});
    const auto reply = response.json();
    const auto state = operation.empty() ? "" : lower(reply["status"].text());
    if (state == "failed" || state == "canceled")
      throw Error(ErrorKind::rejected, fmt::format("{}: {}", action, describe_error(reply["error"])));
    running = response.ok() && (operation.empty() ? response.status == 202 : state != "succeeded");
  }
  if (!response.ok()) throw failure(response, action);
  return response.json();
}

Value Client::send(const char* method, const std::string& path, const Value& body) {
  auto response = request(method, url_of(path), body);
  if (std::string_view(method) == "DELETE" && is_missing(response)) return {};
  return finish(std::move(response), action_of(method, path));
}

bool Client::create(const std::string& path, const Value& body, const StringMap& headers) {
  for (int tries = 1;; ++tries) {
    try {
      auto response = request("PUT", url_of(path), body, {.headers = headers, .repeatable = false});
      if (response.status == 409 && get(path)) return false;
      finish(std::move(response), action_of("PUT", path));
      return true;
    } catch (const Error& error) {
      if (error.kind() != ErrorKind::unavailable || tries == 4) throw;
    }
    real_clock().sleep(Milliseconds(500 * tries));
    if (get(path)) return false;
  }
}

}  // namespace train::azure
