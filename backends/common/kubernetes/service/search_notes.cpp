#include "backends/common/kubernetes/service/search_notes.hpp"

#include <fmt/format.h>

#include "backends/common/kubernetes/labels.hpp"
#include "backends/common/kubernetes/render/code_delivery.hpp"
#include "backends/common/staging.hpp"
#include "core/base/digest.hpp"
#include "core/code/stored_archive.hpp"
#include "core/spec/names.hpp"

namespace train::k8s {
namespace {

constexpr const char* kNoteKey = "note.json";

class ConfigMapNotes : public SearchNotes {
 public:
  ConfigMapNotes(Api& api, const std::string& search_name)
      : api_(api), search_name_(search_name), label_(dns_name(search_name)) {}

  std::optional<std::string> read(const std::string& key) override {
    // Any name that is no job's is looked up here, also by those who may not read ConfigMaps.
    const auto object = key == kSearchNote ? api_.try_get(api_.path(kConfigMap, name_of_note(key)))
                                           : api_.get(kConfigMap, name_of_note(key));
    if (!object || label(*object, kSearchLabel) != label_) return std::nullopt;
    if (key == kSearchNote) owner_uid_ = uid_of(*object);
    return is_current(*object) ? std::optional((*object)["data"][kNoteKey].text()) : std::nullopt;
  }

  StringMap read_all() override {
    StringMap notes;
    api_.list(kConfigMap, selector(kNoteLabel), [&](const Value& object) {
      if (is_current(object)) notes[label(object, kNoteLabel)] = object["data"][kNoteKey].text();
    });
    return notes;
  }

  bool add(const std::string& key, const std::string& text) override {
    if (api_.create(kConfigMap, config_map(key, text))) return true;
    // The garbage collector may not have come to the note of an earlier search of this name yet.
    const auto existing = api_.get(kConfigMap, name_of_note(key), /*metadata_only=*/true);
    if (key == kSearchNote ||
        (existing && (label(*existing, kSearchLabel) != label_ || !read(kSearchNote) || is_current(*existing))))
      return false;
    if (existing) api_.remove(kConfigMap, *existing);
    return api_.create(kConfigMap, config_map(key, text)).has_value();
  }

  void replace(const std::string& key, const std::string& text) override {
    const auto existing = api_.get(kConfigMap, name_of_note(key), /*metadata_only=*/true);
    if (existing && is_current(*existing)) {
      api_.patch(kConfigMap, *existing, Map{{"data", Map{{kNoteKey, text}}}});
    } else {
      add(key, text);
    }
  }

  void remove_all() override {
    // The code has no owner, since a dry run shows it as it is sent.
    for (const auto& object : metadata_of(selector(fmt::format("!{}", kNoteLabel)))) api_.remove(kConfigMap, object);
    for (const auto& object : metadata_of(selector(fmt::format("{}={}", kNoteLabel, kSearchNote))))
      api_.remove(kConfigMap, object);
  }

  std::optional<Archive> fetch_code(const JobStatus& search) override {
    if (is_code_staged(search)) return fetch_staged_code(search, api_.context().stores);
    const auto& digest = search.record["code"]["digest"].text();
    auto file = File::temporary();
    for (int part = 0;; ++part) {
      const auto object = api_.get(kConfigMap, search_code_name(search_name_, digest, part));
      if (!object) return part == 0 ? std::nullopt : std::optional(archive_in(std::move(file)));
      for (const auto& [key, bytes] : (*object)["binaryData"].members())
        file.write(from_base64(bytes.text()).value_or(""));
    }
  }

 private:
  [[nodiscard]] std::string name_of_note(const std::string& key) const {
    return key == kSearchNote ? label_ + "-search" : fmt::format("{}-search-{}", label_, key);
  }

  [[nodiscard]] StringMap selector(std::string_view more) const {
    return {{"labelSelector", fmt::format("{}={},{}", kSearchLabel, label_, more)}};
  }

  List metadata_of(const StringMap& query) {
    List objects;
    api_.list(kConfigMap, query, [&](Value& object) { objects.push_back(std::move(object)); }, {"data", "binaryData"});
    return objects;
  }

  [[nodiscard]] bool is_current(const Value& note) const {
    return uid_of(note) == owner_uid_ || note["metadata"]["ownerReferences"].first()["uid"].text() == owner_uid_;
  }

  [[nodiscard]] Value config_map(const std::string& key, const std::string& text) const {
    Value metadata = Map{{"name", name_of_note(key)},
                         {"labels", Map{{kManagedByLabel, "train"}, {kSearchLabel, label_}, {kNoteLabel, key}}},
                         {"annotations", Map{{kNameAnnotation, search_name_}}}};
    if (key != kSearchNote) {
      metadata.slot("ownerReferences")
          .push(Map{{"apiVersion", kConfigMap.api_version},
                    {"kind", kConfigMap.name},
                    {"name", name_of_note(kSearchNote)},
                    {"uid", owner_uid_}});
    }
    return Map{{"apiVersion", kConfigMap.api_version},
               {"kind", kConfigMap.name},
               {"metadata", metadata},
               {"data", Map{{kNoteKey, text}}}};
  }

  Api& api_;
  std::string search_name_;
  std::string label_;
  // That of the search's own note, as it was last read.
  std::string owner_uid_;
};

}  // namespace

std::unique_ptr<SearchNotes> notes_in_config_maps(Api& api, const std::string& search_name) {
  return std::make_unique<ConfigMapNotes>(api, search_name);
}

Strings searches_in_namespace(Api& api) {
  Strings names;
  const auto objects =
      api.try_list(kConfigMap, {{"labelSelector", fmt::format("{}={}", kNoteLabel, kSearchNote)}}).value_or(List());
  for (const auto& object : objects) names.push_back(annotation(object, kNameAnnotation));
  return names;
}

}  // namespace train::k8s
