#include "core/http/paging.hpp"

#include <fmt/format.h>

#include "core/base/digest.hpp"
#include "core/base/error.hpp"

namespace train {

std::string PageGuard::next(const std::string& token) {
  if (token.empty()) return token;

  if (seen_.size() >= max_pages_) {
    throw Error(
        ErrorKind::unavailable,
        fmt::format("the listing of {} does not end: it has more than the limit of {} pages", listed_, max_pages_));
  }
  const bool is_new = seen_.insert(md5(token)).second;
  if (!is_new) {
    throw Error(ErrorKind::unavailable, fmt::format("the listing of {} does not end: its pages repeat", listed_));
  }
  return token;
}

}  // namespace train
