#include "cli/job/job_flags.hpp"

#include <iterator>

namespace train::cli {

const JobFlags& job_flags() {
  static const auto kAll = [] {
    JobFlags all;
    for (const auto make_part : {program_flags, resource_flags, environment_flags, policy_flags, search_flags}) {
      std::ranges::move(make_part(), std::back_inserter(all));
    }
    return all;
  }();
  return kAll;
}

const Flag& job_flag(std::string_view name) {
  return std::ranges::find_if(job_flags(), [&](const auto& row) { return row.flag.name == name; })->flag;
}

int replica_count_in(const FlagValue& value, int least) {
  return static_cast<int>(parse_integer(value.text(), least, kMaxReplicas));
}

}  // namespace train::cli
