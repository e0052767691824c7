#include "core/http/paging.hpp"

#include <fmt/format.h>

#include "core/base/digest.hpp"

namespace train {

std::string byte_range(std::uint64_t offset, std::size_t size) {
  return fmt::format("bytes={}-{}", offset, offset + size - 1);
}

std::string ranged_body(Response response, std::uint64_t offset, std::size_t size, const std::string& name) {
  // A server may ignore the range of a file that is still growing, and send it all.
  if (response.status == 200 && response.body.size() > size && offset + size <= response.body.size())
    return response.body.substr(offset, size);
  if (response.body.size() != size)
    throw Error(ErrorKind::rejected, name + " changed while it was being read", "try again");
  return std::move(response.body);
}

std::string PageGuard::next(const std::string& marker) {
  if (marker.empty() || (seen_.size() < most_ && seen_.insert(md5(marker)).second)) return marker;
  throw Error(ErrorKind::unavailable,
              fmt::format("the listing of {} does not end: {}", listed_,
                          seen_.size() < most_ ? "its pages repeat"
                                               : fmt::format("it has more than the limit of {} pages", most_)));
}

}  // namespace train
