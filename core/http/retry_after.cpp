#include "core/http/retry_after.hpp"

#include <algorithm>

namespace train {

Seconds retry_after(const Response& response) {
  constexpr Seconds kMaxWait{60};
  const Seconds asked(to_integer(lookup(response.headers, "retry-after")).value_or(0));
  return std::clamp(asked, Seconds(0), kMaxWait);
}

}  // namespace train
