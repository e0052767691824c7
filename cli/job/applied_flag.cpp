#include "cli/job/applied_flag.hpp"

#include <fmt/format.h>

namespace train::cli {

std::vector<const FlagValue*> values_that_count(const Flag& flag, const FlagValues& layer, Notices& notices) {
  auto values = layer.find_all(flag);
  if (flag.repeats || values.size() <= 1) return values;

  if (flag.shape == Setting::Shape::list && values.front()->items != values.back()->items) {
    notices.ignored(fmt::format("only the last --{} counts, as in gcloud; join the values with commas", flag.name));
  }
  return {values.back()};
}

}  // namespace train::cli
