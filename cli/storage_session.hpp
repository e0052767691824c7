#pragma once

#include "cli/call.hpp"
#include "core/storage/stores.hpp"

namespace train::cli {

// The stores, with the logins and the --map of a call.
class StorageSession {
 public:
  // `call` must outlive this.
  explicit StorageSession(const Call& call);

  Stores& stores() { return stores_; }
  // Says so if the map changes `location`.
  [[nodiscard]] std::string mapped(const std::string& location) const;

 private:
  const Call& call_;
  HttpClient http_;
  Stores stores_;
};

}  // namespace train::cli
