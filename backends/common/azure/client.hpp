#pragma once

#include <functional>
#include <optional>
#include <string>

#include "core/backend/context.hpp"
#include "core/document/value.hpp"

namespace train::azure {

// Azure Resource Manager, in one API version. Paths start at /subscriptions.
// A call that starts a long-running operation returns when that has ended.
class Client {
 public:
  using Visitor = std::function<void(const Value& item)>;

  // `endpoint` is an origin, such as https://management.azure.com. `context` must outlive this.
  Client(Context& context, std::string endpoint, std::string api_version);

  // Nothing if there is no such resource.
  std::optional<Value> get(const std::string& path);
  // Visits the items of every page. A parent that is missing has none. `method` is that of the first page's request.
  void list(const std::string& method, const std::string& path, const StringMap& query, const Visitor& visit);
  void put(const std::string& path, const Value& body);
  // `body` may be null.
  Value post(const std::string& path, const Value& body = {});
  // A resource that is already gone is no error.
  void remove(const std::string& path);
  // For a resource that a second PUT would change or start again, so it is looked for before any retry.
  // False if it exists already, which may be the work of an attempt whose reply was lost.
  bool create(const std::string& path, const Value& body, const StringMap& headers = {});

  [[nodiscard]] const std::string& endpoint() const { return endpoint_; }
  // For other services that accept Resource Manager's token.
  Authorizer& login() { return login_; }

 private:
  [[nodiscard]] std::string url_of(const std::string& path, StringMap query = {}) const;
  Response send(Request request, const Value& body = {});
  bool try_to_create(const std::string& path, const Value& body, const StringMap& headers);

  // In these, `action` starts the message of an error.
  Value await_result(Response response, const std::string& action);
  Response await_operation(const std::string& url, Response response, const std::string& action);
  Response await_location(const std::string& url, Response response, const std::string& action);
  void pause_before_poll(const Response& previous, const Deadline& deadline, const std::string& action);

  Context& context_;
  std::string endpoint_;
  std::string api_version_;
  Authorizer& login_;
};

// "Code: message", with the details.
std::string describe_error(const Value& error);

// "TYPE/NAME", the end of a resource's path.
std::string type_and_name(const std::string& path);

}  // namespace train::azure
