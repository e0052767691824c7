#pragma once

#include <cstdint>
#include <map>
#include <optional>
#include <string>
#include <string_view>

#include "core/base/text.hpp"

namespace train {

// One declaration gives a flag, its key in a target, its help and its completion.
struct Setting {
  enum class Shape : std::uint8_t {
    toggle,
    text,
    // A value only after "=", as in --dry-run=spec.
    optional_text,
    // Items split on commas, or on X after a leading ^X^.
    list,
    // KEY=VALUE items that describe one thing.
    record,
  };
  // What a cloned repository's target file may do with it.
  enum class Trust : std::uint8_t { anyone, user_only };
  // Whether the value is a path on this machine. In a target file, such a path is relative to that file.
  enum class LocalPath : std::uint8_t {
    no,
    yes,
    // A program: without a slash it is searched for in PATH.
    if_it_has_a_slash,
  };

  std::string_view name;
  std::string_view placeholder;
  std::string_view help;
  Shape shape = Shape::text;
  Trust trust = Trust::anyone;
  // Whether a second use adds to the first. Otherwise the last wins.
  bool repeats = false;
  // The allowed values; empty for any.
  Strings choices;
  char short_name = '\0';
  bool may_be_empty = false;
  // Whether it counts towards the job's digest, so that another value makes it another job.
  bool identifies = false;
  // Whether it says where the service is, so that a command which looks for the job later needs it too.
  bool locates = false;
  LocalPath local_path = LocalPath::no;
};

// The one setting that a job can also hold, so that a job file or config may name it.
inline const Setting kRegion{.name = "region", .placeholder = "REGION", .help = "The cloud region", .locates = true};

// The values that the user gave for a backend's settings, as text. Backend::configure parses them.
class SettingValues {
 public:
  // Adds to the earlier values of a setting that repeats, and replaces those of any other.
  void put(const Setting& setting, const std::string& value);
  [[nodiscard]] bool has(const Setting& setting) const { return values_.contains(setting.name); }
  // The last value given.
  [[nodiscard]] std::string get(const Setting& setting, const std::string& otherwise = {}) const;
  [[nodiscard]] Strings all(const Setting& setting) const;
  [[nodiscard]] bool is_on(const Setting& setting) const { return get(setting) == "true"; }
  // Throws, naming the flag, if it is unset and `otherwise` is empty.
  [[nodiscard]] std::string require(const Setting& setting, const std::string& otherwise = {}) const;
  [[nodiscard]] Strings names() const;
  bool operator==(const SettingValues&) const = default;

 private:
  std::map<std::string_view, Strings> values_;
};

}  // namespace train
