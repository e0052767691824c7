#pragma once

#include <functional>
#include <optional>
#include <set>
#include <string>

#include "backends/common/kubernetes/client/credentials.hpp"
#include "backends/common/kubernetes/client/kinds.hpp"
#include "backends/common/kubernetes/client/kubeconfig.hpp"
#include "core/backend/context.hpp"

namespace train::k8s {

class ApiError : public Error {
 public:
  ApiError(const Error& error, int status) : Error(error), status_(status) {}
  [[nodiscard]] int status() const { return status_; }
  // The thing is not there, or not ours to see.
  [[nodiscard]] bool hidden() const { return status_ == 403 || status_ == 404; }

 private:
  int status_;
};

// The Kubernetes API, within one namespace. Refusals throw ApiError.
class Api {
 public:
  Api(Access access, Context& context) : access_(std::move(access)), context_(context), http_(context.http) {}

  [[nodiscard]] const Access& access() const { return access_; }
  [[nodiscard]] Context& context() const { return context_; }
  [[nodiscard]] std::string path(const Kind& kind, const std::string& name = {}) const;

  // Nothing if there is no such object.
  std::optional<Value> get(const Kind& kind, const std::string& name, bool metadata_only = false);
  // Visits each object once, across pages. Returns the list's resourceVersion.
  // The maps under the `unwanted` keys are not read.
  std::string list(const Kind& kind, const StringMap& query, const std::function<void(Value&)>& visit,
                   Strings unwanted = {});
  // Nothing if the name is taken.
  std::optional<Value> create(const Kind& kind, const Value& object, bool dry_run = false);
  // A merge patch. Does nothing if the object is gone or another has its name.
  void patch(const Kind& kind, const Value& object, Value changes);
  void remove(const Kind& kind, const Value& object);

  // For questions that not every user may ask: nothing when the answer is hidden from us.
  std::optional<List> try_list(const Kind& kind, const StringMap& query);
  std::optional<Value> try_get(const std::string& path);
  bool serves(const Kind& kind);

  // Any other request.
  Response send(Request request);
  [[nodiscard]] ApiError error(const Response& response, std::string_view action) const;
  // A request for a Stream.
  Request authorized(const std::string& path, const StringMap& query);
  bool renew_login() { return credentials_.renew(); }

 private:
  Response write(const char* method, const std::string& path, const Value& body);

  Access access_;
  Context& context_;
  HttpClient& http_;
  Credentials credentials_{access_};
  std::set<std::string> warned_;
};

// Drops what is large and of no use to us, and adds the kind that items of a list lack.
void tidy(Value& object, const Kind& kind);

}  // namespace train::k8s
