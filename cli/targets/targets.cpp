#include "cli/targets/targets.hpp"

#include <fmt/format.h>
#include <sys/stat.h>
#include <unistd.h>

#include <algorithm>

#include "cli/flags/flags_file.hpp"
#include "cli/flags/local_paths.hpp"
#include "cli/targets/trust.hpp"
#include "core/catalog/accelerators.hpp"
#include "core/document/document.hpp"
#include "core/os/environment.hpp"
#include "core/os/paths.hpp"
#include "core/spec/spec_file.hpp"

namespace train::cli {
namespace {

constexpr const char* kProjectFile = ".train.yaml";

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

}  // namespace

std::string user_targets_path() { return xdg_folder("XDG_CONFIG_HOME", ".config") + "/train/config.yaml"; }

FlagValues Target::flags() const {
  FlagValues all;
  for (const auto& layer : layers) all.add_all(layer);
  return all;
}

Targets::Targets(const FlagTable& table) : table_(table) {
  const auto user_file = user_targets_path();
  if (path_exists(user_file)) load(user_file, "");
  load_project_file();
}

// The nearest one from the current folder up to the repository's root.
void Targets::load_project_file() {
  auto folder = absolute_path(".");
  const auto root = repository_root(folder).value_or(folder);
  while (!path_exists(join_path(folder, kProjectFile)) && folder != root) folder = parent_path(folder);

  const auto path = join_path(folder, kProjectFile);
  if (!path_exists(path)) return;
  // In a shared folder such as /tmp, someone else could otherwise choose where our jobs go.
  if (!is_owned_by_user(path)) {
    throw usage_error(path + " belongs to another user", "make it yours with chown, or remove it");
  }
  load(path, root);
}

void Targets::load(const std::string& path, const std::string& project_root) {
  sources_.push_back({.path = path, .document = read_document(path), .project_root = project_root});
  const Field file(sources_.back().document, path);
  check_file_version(file);

  const Fields fields(file, {"apiVersion", "default", "targets"});
  fields.read("default", default_name_);
  if (const auto targets = fields["targets"]) (void)targets->members();  // throws unless it is a map
}

Strings Targets::names() const {
  Strings names;
  for (const auto& source : sources_) {
    for (const auto& [name, definition] : source.document["targets"].members()) {
      if (!contains(names, name)) names.push_back(name);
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
      continue;
    }
    if (entry.key() == "accelerators") {
      read_accelerators(entry, target.accelerators);
      continue;
    }
    for (auto& value : read_flag_entry(entry, table_)) {
      if (!value.flag->fits_in_target) throw entry.error("this flag cannot be saved in a target");
      const auto paths = make_paths_absolute(value, parent_path(source.path));
      if (is_project) check_project_value(value, paths, source.project_root);
      layer.add(std::move(value));
    }
  }
  if (is_project) check_project_uris(layer, source.project_root);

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

}  // namespace train::cli
