#pragma once

#include "core/auth/azure_login.hpp"
#include "core/backend/context.hpp"
#include "core/backend/setting.hpp"
#include "core/storage/stores.hpp"

namespace train::azure {

// Azure Resource Manager, in one API version. Paths start at /subscriptions.
class Client {
 public:
  Client(const SettingValues& settings, Context& context, std::string api_version);

  // Nothing if there is no such resource.
  std::optional<Value> get(const std::string& path);
  // Visits the items of every page. A parent that is missing has none.
  void list(const char* method, const std::string& path, const StringMap& query,
            const std::function<void(const Value&)>& visit);
  // Waits for a long operation's end. `body` may be null.
  Value send(const char* method, const std::string& path, const Value& body = {});
  // For a resource that a second PUT would change or start again. False if it is there already, or may be.
  bool create(const std::string& path, const Value& body, const StringMap& headers = {});

  [[nodiscard]] HttpClient& http() const { return http_; }
  [[nodiscard]] const std::string& endpoint() const { return endpoint_; }
  Authorizer& login() { return login_; }

 private:
  Response request(const char* method, const std::string& url, const Value& body, Request extras = {});
  [[nodiscard]] std::string url_of(const std::string& path, StringMap query = {}) const;
  Value finish(Response response, const std::string& action);

  HttpClient& http_;
  std::string endpoint_;
  std::string api_version_;
  AzureLogin& login_;
};

// "Code: message", with the details.
std::string describe_error(const Value& error);

}  // namespace train::azure
