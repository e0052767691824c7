#pragma once

#include <vector>

#include "cli/flags/flag_value.hpp"
#include "core/base/reporter.hpp"

namespace train::cli {

// A flag that describes a job, and what it does to the builder of that job.
template <typename Builder>
struct AppliedFlag {
  Flag flag;
  void (*apply)(Builder& builder, const FlagValue& value) = nullptr;
};

template <typename Builder>
using AppliedFlags = std::vector<AppliedFlag<Builder>>;

// All values of a flag that repeats, or else the last. Reports a list that is dropped for a later one.
std::vector<const FlagValue*> values_that_count(const Flag& flag, const FlagValues& layer, Notices& notices);

// Goes by the order of `table` rather than of the command line, so that the order of flags never changes a job.
template <typename Builder>
void apply_flags(const AppliedFlags<Builder>& table, const FlagValues& layer, Builder& builder, Notices& notices) {
  for (const auto& [flag, apply] : table) {
    for (const auto* value : values_that_count(flag, layer, notices)) {
      try {
        apply(builder, *value);
      } catch (const Error& error) {
        throw error.at(value->location);
      }
    }
  }
}

template <typename Builder>
FlagList flags_of(const AppliedFlags<Builder>& table) {
  FlagList flags;
  for (const auto& entry : table) flags.push_back(&entry.flag);
  return flags;
}

}  // namespace train::cli
