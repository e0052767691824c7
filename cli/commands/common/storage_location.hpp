#pragma once

#include "cli/commands/common/invocation.hpp"
#include "core/backend/context.hpp"
#include "core/http/curl_transport.hpp"
#include "core/storage/stores.hpp"

namespace train::cli {

// The stores, with the logins and the --map of a call.
class StorageSession {
 public:
  // `call` must outlive this.
  explicit StorageSession(const Call& call);

  Stores& stores() { return context_.stores; }
  Context& context() { return context_; }
  // Says so if the map changes `location`.
  [[nodiscard]] std::string mapped(const std::string& location) const;

 private:
  const Call& call_;
  std::unique_ptr<Transport> transport_ = make_curl_transport();
  Context context_;
};

}  // namespace train::cli
