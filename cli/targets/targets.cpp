#include "cli/targets/targets.hpp"

#include <fmt/format.h>
#include <sys/stat.h>
#include <unistd.h>

#include <algorithm>

#include "cli/flags/common_flags.hpp"
#include "cli/flags/flags_file.hpp"
#include "cli/flags/local_paths.hpp"
#include "cli/targets/trust.hpp"
#include "core/catalog/accelerators.hpp"
#include "core/document/document.hpp"
#include "core/os/environment.hpp"
#include "core/os/paths.hpp"
#include "core/os/project_root.hpp"
#include "core/os/reach.hpp"
#include "core/spec/spec_file.hpp"

namespace train::cli {
namespace {

bool is_owned_by_user(const std::string& path) {
  struct stat status{};
  return stat(path.c_str(), &status) == 0 && status.st_uid == geteuid();
}

void read_accelerators(const Field& table, StringMap& accelerators) {
  for (const auto& row : table.members()) {
    row.parsed(
        [&](const std::string& replacement) { accelerators[parse_gpu_type(row.key())] = parse_gpu_type(replacement); });
  }
}

void check_job_key(const Field& job) {
  const auto& name = job.key();
  // With a slash, a job could take the place of any file that the user names.
  if (!name.empty() && !name.starts_with('-') && !contains(name, "/")) return;
  throw job.error("this cannot be a job's name", "use a word such as finetune, with no / in it");
}

}  // namespace

std::string user_targets_path() { return xdg_folder("XDG_CONFIG_HOME", ".config") + "/train/config.yaml"; }

FlagValues Target::flags() const {
  FlagValues all;
  for (const auto& layer : layers) all.add_all(layer);
  return all;
}

Targets::Targets(const FlagTable& table, Search search) : table_(table) {
  const auto user_file = user_targets_path();
  if (path_exists(user_file)) load(user_file, "");
  users_default_name_ = default_name_;
  load_project_file(search);
}

void Targets::load_project_file(Search search) {
  auto folder = absolute_path(".");
  const auto project = search == Search::whole_project ? find_project_root(folder) : std::nullopt;
  const auto root = project ? *project : repository_root(folder).value_or(folder);
  while (!path_exists(join_path(folder, kProjectFile)) && folder != root) folder = parent_path(folder);

  const auto path = join_path(folder, kProjectFile);
  if (!path_exists(path)) return;
  // In a shared folder such as /tmp, someone else could otherwise choose where our jobs go.
  if (!is_owned_by_user(path)) {
    throw usage_error(path + " belongs to another user", "make it yours with chown, or remove it");
  }
  // The search may have gone up to a repository of dotfiles in the home folder, which is not the file's to reach.
  const auto project_root = find_project_root(folder).value_or(folder);
  if (!Reach(project_root).includes(path)) {
    throw usage_error(path + " is a symbolic link to outside the project",
                      "replace it with a copy, or save the targets as your own with `train target add`");
  }
  load(path, project_root);
}

void Targets::load(const std::string& path, const std::string& project_root) {
  sources_.push_back({.path = path, .document = read_document(path), .project_root = project_root});
  const Field file(sources_.back().document, path);
  check_file_version(file);

  const Fields fields(file, {"apiVersion", "default", "targets", "jobs"});
  fields.read("default", default_name_);
  if (const auto targets = fields["targets"]) (void)targets->members();  // throws unless it is a map

  const auto jobs = fields["jobs"];
  if (!jobs) return;
  if (project_root.empty()) throw jobs->error("jobs belong to a project", "move them to its .train.yaml");
  for (const auto& job : jobs->members()) check_job_key(job);
}

const Targets::Source* Targets::project_source() const {
  if (sources_.empty() || sources_.back().project_root.empty()) return nullptr;
  return &sources_.back();
}

std::string Targets::project_file() const {
  const auto* source = project_source();
  return source ? source->path : "";
}

Strings Targets::names() const {
  Strings names;
  for (const auto& source : sources_) {
    for (const auto& [name, definition] : source.document["targets"].members()) {
      add_once(names, name);
    }
  }
  std::ranges::sort(names);
  return names;
}

void Targets::add_layer(Target& target, const Source& source, const Value& definition) const {
  const bool is_project = !source.project_root.empty();
  FlagValues layer;
  for (const auto& entry : Field(definition, source.path, target.name).members()) {
    if (entry.key().starts_with("x-")) continue;  // a place for YAML anchors
    if (entry.key() == "images") {
      for (const auto& row : entry.members()) target.images[row.key()] = row.text();
      target.has_project_images = is_project;
      continue;
    }
    if (entry.key() == "accelerators") {
      read_accelerators(entry, target.accelerators);
      continue;
    }
    for (auto& value : read_flag_entry(entry, table_)) {
      if (!value.flag->fits_in_target) throw entry.error("this flag cannot be saved in a target");
      const auto paths = make_paths_absolute(value, parent_path(source.path));
      value.project_root = source.project_root;
      if (is_project) check_project_target_value(value, paths);

      const auto reason = is_project ? reason_to_leave_out(value, target.name, target.users_flags) : "";
      if (reason.empty()) {
        layer.add(std::move(value));
      } else {
        target.notices.ignored(fmt::format("{} is ignored: {}", value.location, reason));
      }
    }
  }

  target.has_project_layer = is_project;
  if (!is_project) target.users_flags = layer;
  target.layers.push_back(std::move(layer));
  target.files.push_back(source.path);
}

Target Targets::find(const std::string& name) const {
  Target target{.name = name};
  for (const auto& source : sources_) {
    for (const auto& [key, definition] : source.document["targets"].members()) {
      if (key == name) add_layer(target, source, definition);
    }
  }
  if (!target.files.empty()) return target;

  const auto known = names();
  throw usage_error(fmt::format("there is no target '{}'", name),
                    known.empty() ? "create one with `train target add`" : suggest(name, known));
}

Strings Targets::job_names() const {
  const auto* source = project_source();
  if (!source) return {};

  Strings names;
  for (const auto& [name, definition] : source->document["jobs"].members()) {
    if (!name.starts_with("x-")) names.push_back(name);
  }
  return names;
}

ProjectJob Targets::find_job(const std::string& name) const {
  const auto& source = *project_source();
  const Field definition(source.document["jobs"][name], source.path, name);
  if (definition.value().is_scalar()) {
    throw definition.error("a job is a map of flags", "write it like {script: train.py} or {shell: make train}");
  }

  ProjectJob job{.name = name, .folder = parent_path(source.path)};
  for (const auto& entry : definition.members()) {
    if (entry.key().starts_with("x-")) continue;
    for (auto& value : read_flag_entry(entry, table_)) {
      const bool fits_in_job = value.flag->fits_in_target || value.is(kTarget) || value.is(kName);
      if (!fits_in_job) throw entry.error("this flag cannot be saved in a job");
      const auto paths = make_paths_absolute(value, job.folder);
      value.project_root = source.project_root;
      check_project_job_value(value, paths);
      job.flags.add(std::move(value));
    }
  }
  return job;
}

}  // namespace train::cli
