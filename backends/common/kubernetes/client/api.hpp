#pragma once

#include <functional>
#include <mutex>
#include <optional>
#include <set>
#include <string>
#include <string_view>

#include "backends/common/kubernetes/client/credentials.hpp"
#include "backends/common/kubernetes/client/kinds.hpp"
#include "backends/common/kubernetes/client/kubeconfig.hpp"
#include "core/backend/context.hpp"

namespace train::k8s {

// How the server's warnings and refusals name the strictest Pod Security Standard, and what the user can do then.
constexpr const char* kRestrictedViolation = R"(PodSecurity "restricted:)";
constexpr const char* kRestrictedHint =
    "--pod-security restricted makes the pods meet that standard, unless an --overlay sets something that it forbids";

// The API server refused a request.
class ApiError : public Error {
 public:
  ApiError(const Error& error, int status) : Error(error), status_(status) {}

  // The HTTP status.
  [[nodiscard]] int status() const { return status_; }
  // The object does not exist, or the user has no permission to access it.
  [[nodiscard]] bool is_forbidden_or_missing() const { return status_ == 403 || status_ == 404; }

 private:
  int status_;
};

// The Kubernetes API, within one namespace. Refusals throw ApiError.
// https://kubernetes.io/docs/reference/using-api/api-concepts/
class Api {
 public:
  // `context` must outlive this.
  Api(Access access, Context& context);
  Api(const Api&) = delete;
  Api& operator=(const Api&) = delete;

  [[nodiscard]] const Access& access() const { return access_; }
  [[nodiscard]] Context& context() const { return context_; }
  // The URL path of one object, or without `name` of all objects of that kind.
  [[nodiscard]] std::string path(const Kind& kind, const std::string& name = {}) const;

  // Nothing if there is no such object.
  std::optional<Value> get(const Kind& kind, const std::string& name, bool metadata_only = false);
  // Visits each object once, across pages. Returns the list's resourceVersion.
  // The maps under the `unwanted` keys are not parsed, which makes a long list much faster.
  std::string list(const Kind& kind, const StringMap& query, const std::function<void(Value&)>& visit,
                   Strings unwanted = {});
  // Nothing if the name is taken.
  std::optional<Value> create(const Kind& kind, const Value& object, bool dry_run = false);
  // Applies a JSON merge patch. Does nothing if the object is gone, or a newer one has its name.
  void patch(const Kind& kind, const Value& object, Value changes);
  // Does nothing if the object is gone, or a newer one has its name.
  void remove(const Kind& kind, const Value& object);

  // For what not every user has permission to read: nothing if it is forbidden or does not exist.
  std::optional<List> try_list(const Kind& kind, const StringMap& query);
  std::optional<Value> try_get(const std::string& path);
  // Whether the cluster has that kind, which for most kinds means that its CRD is installed.
  bool serves(const Kind& kind);

  // A dry run of creating `object`, to learn how the cluster answers. Returns any reply, and prints no warnings.
  Response probe(const Kind& kind, const Value& object);

  // Sends any other request. Its URL is a path on the server. Returns the reply whatever its status.
  Response send(Request request);
  // Starts to connect for a WebSocket that will soon be opened.
  void expect_websocket() { context_.http.expect_upgrade({.url = access_.server + "/"}, credentials_); }
  // The error for a refusal: "cannot <action>: ...".
  [[nodiscard]] ApiError error(const Response& response, std::string_view action) const;

  // A GET request with credentials, for a StreamGroup. Its owner calls `renew_login` after a 401.
  Request authorized(const std::string& path, const StringMap& query);
  bool renew_login() { return credentials_.renew(); }

 private:
  Response send_json(std::string_view method, const std::string& path, const Value& body);
  void report_warnings(const Response& response);

  Access access_;
  Context& context_;
  Credentials credentials_;
  std::mutex warnings_mutex_;
  std::set<std::string> reported_warnings_;
};

// Drops managedFields, which is large and of no use to us, and adds the kind, which the items of a list lack.
void normalize_object(Value& object, const Kind& kind);

}  // namespace train::k8s
