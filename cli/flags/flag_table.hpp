#pragma once

#include <string>
#include <string_view>
#include <unordered_map>

#include "cli/flags/flag.hpp"
#include "core/base/error.hpp"

namespace train::cli {

// Every flag of every command, by name. Target files and flags files may name any of them.
class FlagTable {
 public:
  // A flag as it was named. A toggle can be named no-NAME.
  struct Match {
    // Null for an unknown name.
    const Flag* flag = nullptr;
    bool negated = false;
  };

  // Skips the flags that it has already. They must all outlive this.
  void add(const FlagList& flags);

  // In the order in which they were added.
  [[nodiscard]] const FlagList& all() const { return all_; }
  // `name` is without its dashes.
  [[nodiscard]] Match find(std::string_view name) const;
  // For a name that train itself has chosen.
  [[nodiscard]] const Flag& named(std::string_view name) const;
  // Null if no flag has that one-letter form.
  [[nodiscard]] const Flag* find_short(char letter) const;

 private:
  FlagList all_;
  std::unordered_map<std::string_view, const Flag*> by_name_;
};

// "unknown flag --NAME". The hint suggests the closest of `candidates`, and ends with `advice`.
Error unknown_flag(const std::string& name, const FlagList& candidates, const std::string& advice);

}  // namespace train::cli
