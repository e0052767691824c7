#pragma once

#include <map>

#include "cli/flags/flag_value.hpp"

namespace train::cli {

// A name for a set of flags, with tables of substitutes.
struct Target {
  // Empty where no target applies.
  std::string name;
  // The user's, then the project's.
  std::vector<Uses> layers;
  Strings files;
  StringMap accelerators;
  StringMap images;

  // The last value of a flag, or "".
  [[nodiscard]] std::string value_of(const Setting& setting) const;
};

// The user's target file and the project's.
class Targets {
 public:
  Targets();

  [[nodiscard]] Strings names() const;
  [[nodiscard]] const std::string& default_name() const { return default_; }
  // Throws for an unknown name, and for a project's target that sets what it may not.
  [[nodiscard]] Target find(const std::string& name) const;

 private:
  struct Source {
    std::string path;
    Value document;
    // Where a project's paths must stay. Empty for the user's own file.
    std::string root;
  };
  void load(const std::string& path, const std::string& root);

  std::vector<Source> sources_;
  std::string default_;
};

std::string user_targets_path();
// Makes the paths of this machine in `use` absolute, from `folder`, and returns them.
Strings anchor_paths(Use& use, const std::string& folder);
// The shell leaves the ~ of --flag=~/path as it is.
void expand_home(Use& use);

}  // namespace train::cli
