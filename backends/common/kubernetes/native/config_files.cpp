#include "backends/common/kubernetes/native/config_files.hpp"

#include <fmt/format.h>

#include <cstdlib>

#include "backends/common/kubernetes/render/layout.hpp"

namespace train::k8s {
namespace {

// A mode is written as 493 or as 0755.
bool is_executable_mode(const Value& mode) {
  const auto& text = mode.text();
  const auto bits = text.starts_with('0') ? std::strtol(text.c_str(), nullptr, 8) : mode.integer();
  return (static_cast<unsigned long>(bits) & 0111U) != 0;
}

}  // namespace

std::vector<ConfigFile> files_of_config_map(const Field& source, const Field& config_map) {
  if (config_map.value().has("binaryData")) {
    throw config_map.member("binaryData")
        .error("only text can travel with the job", "create the ConfigMap with kubectl, and remove it from this file");
  }
  const auto data = config_map.member("data").text_map();
  const auto fields = native_fields(source, {"name", "items", "defaultMode", "optional"});
  const auto& usual_mode = source.value()["defaultMode"];

  std::vector<ConfigFile> files;
  for (const auto& item : fields.items("items")) {
    const auto item_fields = native_fields(item, {"key", "path", "mode"});
    const auto key = item_fields.required("key");
    if (!data.contains(key.text())) throw key.error("the ConfigMap has no key " + key.text());
    const auto& mode = item.value().has("mode") ? item.value()["mode"] : usual_mode;
    files.push_back({.path = item_fields.required("path").text(), .text = data.at(key.text()), .mode = mode});
  }
  if (files.empty()) {
    for (const auto& [key, text] : data) files.push_back({.path = key, .text = text, .mode = usual_mode});
  }

  for (const auto& file : files) {
    if (file.path.starts_with('/') || contains(split(file.path, "/"), "..")) {
      throw source.error(fmt::format("the path {} leads out of the volume", file.path));
    }
  }
  return files;
}

Value as_annotation_volume(const std::string& volume_name, const std::vector<ConfigFile>& files, PodImport& pod) {
  constexpr std::size_t kRoomInName = 50;
  List items;
  for (const auto& file : files) {
    const auto annotation = fmt::format("train/file.{}.{}", volume_name.substr(0, kRoomInName), items.size());
    pod.pod.role.overlay.slot("metadata").slot("annotations").set(annotation, file.text);
    Value item = Map{{"path", file.path}, {"fieldRef", Map{{"fieldPath", annotation_field(annotation)}}}};
    item.set_unless_empty("mode", file.mode);
    items.push_back(std::move(item));
  }
  return Map{{"name", volume_name}, {"downwardAPI", Map{{"items", std::move(items)}}}};
}

std::string command_to_write(const ConfigFile& file, const std::string& path) {
  const auto make_executable = is_executable_mode(file.mode) ? " && chmod +x " + path : "";
  return fmt::format("mkdir -p \"$(dirname {0})\" && printf %s {1} >{0}{2} || exit", path, shell_quote(file.text),
                     make_executable);
}

}  // namespace train::k8s
