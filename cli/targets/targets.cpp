#include "cli/targets/targets.hpp"

#include <fmt/format.h>
#include <sys/stat.h>
#include <unistd.h>

#include <algorithm>
#include <functional>

#include "cli/flags/common_flags.hpp"
#include "core/catalog/accelerators.hpp"
#include "core/code/bundle.hpp"
#include "core/document/document.hpp"
#include "core/os/environment.hpp"
#include "core/os/paths.hpp"
#include "core/spec/spec_file.hpp"
#include "core/storage/path_map.hpp"

namespace train::cli {
namespace {

bool is_owned_by_user(const std::string& path) {
  struct stat status{};
  return stat(path.c_str(), &status) == 0 && status.st_uid == geteuid();
}

// Where a path stands in one of a flag's values: its start and its length.
std::optional<std::pair<std::size_t, std::size_t>> path_in(std::string_view flag, const std::string& value) {
  if (flag == "file") return std::pair{0, split_file(value).first.size()};
  if (flag != "mount" && flag != "worker-pool-spec" && flag != "map") return std::pair{0, value.size()};
  if (flag != "map" && !value.starts_with("source=") && !value.starts_with("local-package-path=")) return std::nullopt;
  const auto size = (flag == "map" ? split_mapping(value) : split_assignment(value)).second.size();
  return std::pair{value.size() - size, size};
}

bool takes_uris(const Use& use) {
  return contains({"job-dir", "map", "mount", "packages", "python-package-uris", "staging-bucket"}, use.setting->name);
}

// Puts what `change` returns in the place of each path of this machine in `use`.
void change_paths(Use& use, const std::function<std::string(const std::string&)>& change) try {
  const auto& setting = *use.setting;
  const bool has_paths = setting.trust == Setting::Trust::path_in_project || setting.placeholder == "FILE" ||
                         (setting.placeholder == "PROGRAM" && contains(use.text(), "/"));

  for (auto& value : use.values) {
    const auto span = has_paths ? path_in(setting.name, value) : std::nullopt;
    auto path = span ? value.substr(span->first, span->second) : "";
    if (takes_uris(use) && lower(path).starts_with("file:///"))
      path = cut(path, "://").second;
    else if (path.empty() || (takes_uris(use) && is_remote(path)))
      continue;
    value.replace(span->first, span->second, change(path.starts_with("~/") ? home_folder() + path.substr(1) : path));
  }
} catch (const Error& error) {
  throw error.at(use.place);
}

[[noreturn]] void refuse(const Use& use, const std::string& what) {
  throw usage_error("a project's target may not set " + what,
                    "give it as a flag, or in your own target with `train target add`")
      .at(use.place);
}

void check_trust(const Use& use, const Strings& paths, const std::string& root) {
  const auto name = use.setting->name;
  if (use.setting->trust == Setting::Trust::user_only) refuse(use, fmt::format("--{}", name));
  if (name == "worker-pool-spec" && !paths.empty()) refuse(use, "a pool with local code");
  if (name == "secret" && cut(use.text(), "=").second.empty()) refuse(use, "a secret from your environment");
  for (const auto& path : paths) {
    if (!path_below(real_path(root), real_path(path))) refuse(use, "a path outside the repository: " + path);
  }
}

// A URI becomes a path of this machine where a map says so.
void check_mapped_uris(const Uses& layer, const std::string& root) {
  StringMap map;
  for (const auto& use : layer) {
    if (use.setting->name != "map") continue;
    const auto [from, to] = split_mapping(use.text());
    map[from] = to;
  }
  for (const auto& use : layer) {
    for (const auto& value : takes_uris(use) ? use.values : Strings()) {
      const auto span = path_in(use.setting->name, value);
      const auto location = span ? value.substr(span->first, span->second) : "";
      const auto mapped = apply_map(map, location);
      if (contains(split(location, "/"), "..")) refuse(use, "a URI with '..': " + location);
      if (mapped != location && !is_remote(mapped)) check_trust(use, {mapped}, root);
    }
  }
}

Uses read_layer(const Field& map, const std::string& folder, const std::string& root, Target& target) {
  Uses layer;
  for (const auto& entry : map.members()) {
    if (entry.key().starts_with("x-")) continue;
    if (entry.key() == "images") {
      for (const auto& row : entry.members()) target.images[row.key()] = row.text();
    } else if (entry.key() == "accelerators") {
      for (const auto& row : entry.members()) {
        row.parsed(
            [&](const std::string& other) { target.accelerators[parse_gpu_type(row.key())] = parse_gpu_type(other); });
      }
    } else {
      for (auto& use : read_uses(entry)) {
        if (use.is(kTarget) || use.is(kDryRun) || use.is(kFlagsFile) || use.is(kHelp) || use.is(kVersion))
          throw entry.error("a target cannot hold this flag");
        const auto paths = anchor_paths(use, folder);
        if (!root.empty()) check_trust(use, paths, root);
        layer.push_back(std::move(use));
      }
    }
  }
  if (!root.empty()) check_mapped_uris(layer, root);
  return layer;
}

}  // namespace

std::string user_targets_path() { return xdg_folder("XDG_CONFIG_HOME", ".config") + "/train/config.yaml"; }

Strings anchor_paths(Use& use, const std::string& folder) {
  Strings paths;
  change_paths(use, [&](const std::string& path) { return paths.emplace_back(normal_path(join_path(folder, path))); });
  return paths;
}

void expand_home(Use& use) { change_paths(use, std::identity()); }

std::string Target::value_of(const Setting& setting) const {
  std::string value;
  for (const auto& layer : layers) {
    for (const auto& use : layer) {
      if (use.is(setting)) value = use.text();
    }
  }
  return value;
}

Targets::Targets() {
  if (const auto path = user_targets_path(); path_exists(path)) load(path, "");
  auto folder = absolute_path(".");
  const auto root = repository_root(folder).value_or(folder);
  while (!path_exists(join_path(folder, ".train.yaml")) && folder != root) folder = parent_path(folder);
  const auto path = join_path(folder, ".train.yaml");
  if (!path_exists(path)) return;
  if (!is_owned_by_user(path))
    throw usage_error(path + " belongs to another user", "make it yours with chown, or remove it");
  load(path, root);
}

void Targets::load(const std::string& path, const std::string& root) {
  const auto& source = sources_.emplace_back(Source{path, read_document(path), root});
  const Field file(source.document, path);
  check_file_version(file);
  const Fields fields(file, {"apiVersion", "default", "targets"});
  fields.read("default", default_);
  if (const auto targets = fields["targets"]) (void)targets->members();  // refuses a list
}

Strings Targets::names() const {
  Strings names;
  for (const auto& source : sources_) {
    for (const auto& [name, target] : source.document["targets"].members()) {
      if (!contains(names, name)) names.push_back(name);
    }
  }
  std::ranges::sort(names);
  return names;
}

Target Targets::find(const std::string& name) const {
  Target target{.name = name};
  for (const auto& source : sources_) {
    for (const auto& [key, map] : source.document["targets"].members()) {
      if (key != name) continue;
      target.layers.push_back(read_layer(Field(map, source.path, key), parent_path(source.path), source.root, target));
      target.files.push_back(source.path);
    }
  }
  if (!target.files.empty()) return target;
  throw usage_error(fmt::format("there is no target '{}'", name),
                    names().empty() ? "make one with `train target add`" : suggest(name, names()));
}

}  // namespace train::cli
