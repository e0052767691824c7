#pragma once

#include <cstdint>
#include <string>
#include <vector>

#include "cli/flags/flag_table.hpp"
#include "cli/flags/flag_value.hpp"
#include "core/base/reporter.hpp"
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
  // Whether the last layer is the project's.
  bool has_project_layer = false;
  // Whether the project's file has added to `images`.
  bool has_project_images = false;
  // The layer from the user's own file, whose backend and context no project can change.
  FlagValues users_flags;
  // About the project's settings that are left out.
  Notices notices;

  // All layers, in order.
  [[nodiscard]] FlagValues flags() const;
};

// An entry of `jobs:` in the project's .train.yaml.
struct ProjectJob {
  // Empty where the command names no job.
  std::string name;
  FlagValues flags;
  // The file's folder.
  std::string folder;
};

// The targets in the user's config file, and the targets and jobs in the project's .train.yaml.
class Targets {
 public:
  // Where .train.yaml is looked for outside git. In a repository it is the nearest one up to the root.
  enum class Search : std::uint8_t { current_folder, whole_project };

  // Reads both files. `table` must outlive this.
  explicit Targets(const FlagTable& table, Search search = Search::current_folder);

  // Sorted.
  [[nodiscard]] Strings names() const;
  // Empty if there is none.
  [[nodiscard]] const std::string& default_name() const { return default_name_; }
  [[nodiscard]] const std::string& users_default_name() const { return users_default_name_; }
  // Throws for an unknown name, and for a project's target that sets what it may not.
  [[nodiscard]] Target find(const std::string& name) const;

  // The path of .train.yaml, or "".
  [[nodiscard]] std::string project_file() const;
  // In the order of the file.
  [[nodiscard]] Strings job_names() const;
  // `name` is one of `job_names()`. Throws for a job that sets what it may not.
  [[nodiscard]] ProjectJob find_job(const std::string& name) const;

 private:
  struct Source {
    std::string path;
    Value document;
    // The folder in which a project's paths must stay. Empty for the user's own file.
    std::string project_root;
  };

  void load(const std::string& path, const std::string& project_root);
  void load_project_file(Search search);
  // Null if there is no .train.yaml.
  [[nodiscard]] const Source* project_source() const;
  void add_layer(Target& target, const Source& source, const Value& definition) const;

  const FlagTable& table_;
  std::vector<Source> sources_;
  std::string default_name_;
  std::string users_default_name_;
};

std::string user_targets_path();

}  // namespace train::cli
