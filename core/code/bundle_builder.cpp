#include "core/code/bundle_builder.hpp"

#include <fmt/format.h>

#include <utility>

#include "core/base/error.hpp"

namespace train {

void BundleBuilder::add(const std::string& name, const CodeFile& file) {
  if (!file.is_empty_folder) bundle.files.erase(name + "/");  // a file wins over an empty folder of its name
  const auto [existing, is_new] = bundle.files.emplace(name, file);
  if (!is_new && real_path(existing->second.path) != real_path(file.path)) {
    throw usage_error(fmt::format("{} and {} would both be sent as {}", existing->second.path, file.path, name),
                      "rename one of them");
  }
}

void BundleBuilder::add_text(const std::string& name, std::string text) {
  bundle.files[name] = {.path = name, .size = text.size(), .content = std::move(text)};
}

void BundleBuilder::add_from(const Path& folder, const std::string& prefix, WalkOptions options) {
  if (!options.reach) options.reach = reach_around(folder);
  CodeFiles found;
  add_folder(found, folder, prefix, notices, options);
  for (const auto& [name, file] : found) add(name, file);
}

Reach BundleBuilder::reach_around(const Path& folder) const {
  const bool is_below_top = !top.empty() && path_below(real_path(top), real_path(folder));
  return Reach::around(is_below_top ? Path(top) : folder, reach_options.allowed);
}

std::string BundleBuilder::add_beside_source(const std::string& path, std::string_view flag) {
  const auto file = locate(path);
  auto name = base_name(file);
  if (!code.source.empty()) name = path_below(absolute_path(code.source), absolute_path(file)).value_or(name);
  add(name, named_file(file, flag));
  return name;
}

std::string BundleBuilder::locate(const std::string& path) const {
  if (code.source.empty() || path_exists(path)) return path;
  const auto in_source = Path(code.source) / path;
  return path_exists(in_source) ? in_source.string() : path;
}

}  // namespace train
