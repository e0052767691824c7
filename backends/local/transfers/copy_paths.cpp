#include "backends/local/transfers/copy_paths.hpp"

#include "core/storage/path_prefix.hpp"

namespace train::local {

CopyPaths::CopyPaths(const JobSpec& spec, const JobFolder& folder) {
  for (const auto& mount : spec.mounts) {
    if (mount.is_copy) real_paths_[mount.path] = folder.copy_of(mount.path);
  }
  if (real_paths_.empty()) return;

  // Path mapping has put these into the job's text, and they may lie below a copy's path by chance.
  Strings settled{spec.job_dir};
  for (const auto& mount : spec.mounts) {
    if (!mount.is_copy) settled.push_back(normal_path(mount.source));
  }
  for (const auto& path : settled) {
    if (path.starts_with('/')) real_paths_.emplace(path, path);
  }
}

std::string CopyPaths::rewrite(std::string_view text) const {
  std::string result;
  split_at_paths(text, real_paths_, [&](std::string_view piece, const std::string* real_path) {
    result += real_path ? std::string_view(*real_path) : piece;
  });
  return result;
}

JobSpec CopyPaths::rewrite(JobSpec spec) const {
  if (real_paths_.empty()) return spec;

  spec.code.setup = rewrite(spec.code.setup);
  rewrite_command(spec.program);
  rewrite_values(spec.env);
  rewrite_each(spec.args);
  for (auto& [kind, role] : spec.roles) {
    auto& program = role.program;
    auto& arguments = role.args;
    if (program) rewrite_command(*program);
    rewrite_values(role.env);
    if (arguments) rewrite_each(*arguments);
  }
  return spec;
}

Strings CopyPaths::launcher_options(const Strings& text_files) const {
  if (real_paths_.empty() || text_files.empty()) return {};

  Strings options;
  for (const auto& file : text_files) append(options, {"--text", file});
  for (const auto& [path, real_path] : real_paths_) {
    if (path != real_path) append(options, {"--move", join({path, real_path}, "=")});
  }
  return options;
}

void CopyPaths::rewrite_each(Strings& words) const {
  for (auto& word : words) word = rewrite(word);
}

void CopyPaths::rewrite_values(StringMap& variables) const {
  for (auto& [name, value] : variables) value = rewrite(value);
}

// A module or a script is part of the job's code.
void CopyPaths::rewrite_command(Program& program) const {
  if (program.kind == Program::Kind::command || program.kind == Program::Kind::shell) rewrite_each(program.words);
}

}  // namespace train::local
