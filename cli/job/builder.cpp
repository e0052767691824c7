#include "cli/job/builder.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "core/spec/by_path.hpp"
#include "core/storage/uri.hpp"

namespace train::cli {
namespace {

void warn_of_roles_that_keep_their_own(JobSpecBuilder& builder) {
  const auto& layer = builder.layer;
  // --command has rules of its own for roles.
  const bool has_program = !layer.program_flag.empty() && layer.program_flag != "command";
  for (const auto& [kind, role] : builder.spec.roles) {
    if (layer.has_image && !role.image.empty()) {
      builder.notices.warn(
          fmt::format("--image does not apply to the {}, which has its own: {}", name_of(kind), role.image));
    }
    if (has_program && role.program) {
      builder.notices.warn(fmt::format("the {} keeps the program that the config gives it", name_of(kind)));
    }
  }
}

void warn_of_program_mistakes(const JobSpec& spec, Notices& notices) {
  const auto& [kind, words] = spec.program;
  if (kind == Program::Kind::command && words.size() == 1 && contains(words[0], " ")) {
    notices.warn(fmt::format("--command treats '{}' as one program's name; separate words with commas, or use --shell",
                             words[0]));
  }
  if (kind == Program::Kind::shell && !spec.args.empty() && !contains(words[0], "$")) {
    notices.warn("the --shell text does not use its arguments; put \"$@\" where they belong");
  }
}

void warn_of_parameters_in_arguments(const JobSpec& spec, Notices& notices) {
  if (!spec.search) return;
  for (const auto* parameter : all_parameters(spec.search->parameters)) {
    const auto names_it = [&](const std::string& word) { return cut(word, "=").first == "--" + parameter->name; };
    if (std::ranges::none_of(spec.args, names_it)) continue;
    notices.warn(fmt::format("--{} is both an argument and a parameter; each trial gets both, the parameter last",
                             parameter->name));
  }
}

}  // namespace

void JobSpecBuilder::begin_layer(bool is_target) {
  layer = {};
  roles.begin_layer(is_target);
}

void JobSpecBuilder::set_args(Strings args) {
  if (!spec.args.empty() && spec.args != args) {
    notices.warn(fmt::format("these arguments replace the {} from the config or target, and are not added to them",
                             count_of(spec.args.size(), "argument")));
  }
  spec.args = std::move(args);
  for (auto& [kind, role] : spec.roles) {
    // A role with a program of its own keeps the arguments that were meant for it.
    if (roles_are_pools || !role.program) role.args.reset();
  }
}

Tpu& JobSpecBuilder::tpu() { return spec.tpu ? *spec.tpu : spec.tpu.emplace(); }

void JobSpecBuilder::apply_replacements(const Target& target, Notices& replacements) {
  const auto replace = [&](std::string& name, const StringMap& table) {
    const auto replacement = lookup(table, name);
    if (replacement.empty() || replacement == name) return;
    replacements.note(fmt::format("target {} uses {} for {}", target.name, replacement, name));
    name = replacement;
  };
  replace(spec.image, target.images);
  for (auto& [kind, role] : spec.roles) {
    replace(role.size.accelerator.type, target.accelerators);
    replace(role.image, target.images);
    // An override that changes nothing would still change the digest.
    if (role.image == spec.image) role.image.clear();
    if (role.program == spec.program) role.program.reset();
  }
}

void JobSpecBuilder::finish() {
  keep_last_by_path(spec.mounts);
  if (spec.nproc_per_node > 0 && spec.framework == Framework::none) spec.framework = Framework::pytorch;
  // Packages in storage are installed before local ones, as they were with gcloud.
  std::ranges::stable_partition(spec.code.packages, is_remote);

  warn_of_roles_that_keep_their_own(*this);
  warn_of_program_mistakes(spec, notices);
  warn_of_parameters_in_arguments(spec, notices);
}

}  // namespace train::cli
