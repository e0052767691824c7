#pragma once

#include <set>

#include "core/http/client.hpp"

// Replies that come in pieces: the ranges of a file, and the pages of a list.
namespace train {

// The value of a Range header.
std::string byte_range(std::uint64_t offset, std::size_t size);
// Those bytes of the reply. Throws if the file called `name` no longer has them.
std::string ranged_body(Response response, std::uint64_t offset, std::size_t size, const std::string& name);

// Refuses a list that goes round in circles, or on for ever.
class PageGuard {
 public:
  explicit PageGuard(std::string listed, std::size_t most = 20'000) : listed_(std::move(listed)), most_(most) {}
  // Takes the marker of the next page, and returns it. An empty one ends the list.
  std::string next(const std::string& marker);

 private:
  std::string listed_;
  std::size_t most_;
  std::set<std::string> seen_;
};

}  // namespace train
