#pragma once

#include <set>
#include <string>
#include <utility>

namespace train {

// Stops a paged listing that goes round in circles, or on for ever.
class PageGuard {
 public:
  // `listed` names what is being listed, for the error.
  explicit PageGuard(std::string listed, std::size_t max_pages = 20'000)
      : listed_(std::move(listed)), max_pages_(max_pages) {}

  // Checks the token of the next page, and returns it. An empty one ends the listing.
  std::string next(const std::string& token);

 private:
  std::string listed_;
  std::size_t max_pages_;
  // Digests, because a token can be long.
  std::set<std::string> seen_;
};

}  // namespace train
