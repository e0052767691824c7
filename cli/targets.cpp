#include "cli/targets.hpp"

#include <fmt/format.h>
#include <sys/stat.h>
#include <unistd.h>

#include <algorithm>

#include "cli/options.hpp"
#include "core/base/document.hpp"
#include "core/base/environment.hpp"
#include "core/base/paths.hpp"
#include "core/code/bundle.hpp"
#include "core/spec/accelerators.hpp"
#include "core/spec/spec_file.hpp"

namespace train::cli {
namespace {

bool is_owned_by_user(const std::string& path) {
  struct stat status{};
  return stat(path.c_str(), &status) == 0 && status.st_uid == geteuid();
}

// Where a path stands in one of a flag's values: its start and its length.
std::optional<std::pair<std::size_t, std::size_t>> path_in(std::string_view flag, const std::string& value) {
  const auto equals = value.find('=');
  if (flag == "file") return std::pair{0, std::min(equals, value.size())};
  const bool keyed = flag == "mount" || flag == "worker-pool-spec";
  if (!keyed && flag != "map") return std::pair{0, value.size()};
  if (equals == std::string::npos ||
      (keyed && !value.starts_with("source=") && !value.starts_with("local-package-path=")))
    return std::nullopt;
  return std::pair{equals + 1, value.size() - equals - 1};
}

void check_trust(const Use& use, const Strings& paths, const std::string& root) {
  const auto refuse = [&](const std::string& what) {
    throw usage_error("a project's target may not set " + what,
                      "give it as a flag, or in your own target with `train target add`")
        .at(use.place);
  };
  const auto name = use.setting->name;
  if (use.setting->trust == Setting::Trust::user_only) refuse(fmt::format("--{}", name));
  if (name == "worker-pool-spec" && !paths.empty()) refuse("a pool with local code");
  if (name == "secret" && cut(use.text(), "=").second.empty()) refuse("a secret from your environment");
  for (const auto& path : paths) {
    if (!path_below(real_path(root), real_path(path))) refuse("a path outside the repository: " + path);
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
  return layer;
}

}  // namespace

std::string user_targets_path() { return xdg_folder("XDG_CONFIG_HOME", ".config") + "/train/config.yaml"; }

Strings anchor_paths(Use& use, const std::string& folder) {
  const auto& setting = *use.setting;
  const bool is_path = setting.trust == Setting::Trust::path_in_project || setting.placeholder == "FILE" ||
                       (setting.placeholder == "PROGRAM" && contains(use.text(), "/"));
  Strings paths;
  for (auto& value : use.values) {
    const auto span = is_path ? path_in(setting.name, value) : std::nullopt;
    auto path = span ? value.substr(span->first, span->second) : "";
    if (path.empty() || is_remote(path)) continue;
    if (path.starts_with("~/")) path = home_folder() + path.substr(1);
    value.replace(span->first, span->second, paths.emplace_back(normal_path(join_path(folder, path))));
  }
  return paths;
}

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
