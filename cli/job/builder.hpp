#pragma once

#include <set>
#include <string_view>

#include "cli/job/roles.hpp"
#include "cli/targets/targets.hpp"
#include "core/base/reporter.hpp"
#include "core/spec/job_spec.hpp"

namespace train::cli {

// A JobSpec while its layers are applied in turn: the targets, the --config file, then the command line.
struct JobSpecBuilder {
  // What the layer that is being applied has set so far. After the last one, that is the command line.
  struct Layer {
    // The flag that said what to run, without its dashes.
    std::string_view program_flag;
    bool has_image = false;
    bool has_args = false;
    bool has_labels = false;
    bool has_goal = false;
    std::set<std::string> parameters;
  };

  JobSpecBuilder() = default;
  JobSpecBuilder(const JobSpecBuilder&) = delete;
  JobSpecBuilder& operator=(const JobSpecBuilder&) = delete;

  void begin_layer(bool is_target);
  void set_args(Strings args);
  // The job's TPU. If it has none yet, one without a type is added.
  Tpu& tpu();

  // Puts in the target's replacements for images and GPU types, and tells `replacements` of each.
  void apply_replacements(const Target& target, Notices& replacements);
  // Fills in what follows from the other settings, and warns of likely mistakes. The spec is not checked.
  void finish();

  JobSpec spec;
  Notices notices;
  RoleBuilder roles{spec, notices};
  Layer layer;
  // Whether the user named the framework, even as "none".
  bool has_framework = false;
  // Whether the roles came from worker pools. Each pool repeats the job's program and arguments, so a flag that
  // changes those must reach them all.
  bool roles_are_pools = false;
};

}  // namespace train::cli
