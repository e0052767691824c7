#pragma once

#include <string>
#include <vector>

#include "cli/flags/flag_table.hpp"
#include "cli/flags/flag_value.hpp"
#include "core/document/value.hpp"

namespace train::cli {

// A saved set of flags, with tables of replacements for images and GPU types.
struct Target {
  // Empty where no target applies.
  std::string name;
  // The flags from each file that defines it: the user's, then the project's.
  std::vector<FlagValues> layers;
  Strings files;
  StringMap accelerators;
  StringMap images;

  // All layers, in order.
  [[nodiscard]] FlagValues flags() const;
};

// The targets in the user's config file and in the project's .train.yaml.
class Targets {
 public:
  // Reads both files. `table` must outlive this.
  explicit Targets(const FlagTable& table);

  // Sorted.
  [[nodiscard]] Strings names() const;
  // Empty if there is none.
  [[nodiscard]] const std::string& default_name() const { return default_name_; }
  // Throws for an unknown name, and for a project's target that sets what it may not.
  [[nodiscard]] Target find(const std::string& name) const;

 private:
  struct Source {
    std::string path;
    Value document;
    // The folder in which a project's paths must stay. Empty for the user's own file.
    std::string project_root;
  };

  void load(const std::string& path, const std::string& project_root);
  void load_project_file();
  void add_layer(Target& target, const Source& source, const Value& definition) const;

  const FlagTable& table_;
  std::vector<Source> sources_;
  std::string default_name_;
};

std::string user_targets_path();

}  // namespace train::cli
