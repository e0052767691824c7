#pragma once

#include <optional>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include "core/base/error.hpp"
#include "core/document/value.hpp"

namespace train {

// Strict reading of one node in a user's file. Every error names the file, the line and the key.
class Field {
 public:
  // `value` must outlive this and every Field taken from it.
  Field(const Value& value, std::string file, std::string key = {});

  [[nodiscard]] const Value& value() const { return *value_; }
  [[nodiscard]] const std::string& key() const { return key_; }
  // "job.yaml:3: image".
  [[nodiscard]] std::string location() const;
  [[nodiscard]] Error error(const std::string& message, std::string hint = {}) const;

  // Any scalar, as it was written.
  [[nodiscard]] const std::string& text() const;
  [[nodiscard]] int integer(int minimum, int maximum) const;
  [[nodiscard]] bool boolean() const;
  [[nodiscard]] std::string choice(const Strings& choices) const;
  // A single value counts as a list of one.
  [[nodiscard]] std::vector<Field> items() const;
  [[nodiscard]] Strings texts() const;
  [[nodiscard]] std::vector<Field> members() const;
  [[nodiscard]] StringMap text_map() const;

  // Calls `parse` on the text, and adds this location to the error that it may throw.
  template <typename Parse>
  auto parsed(Parse parse) const {
    const auto& spelling = text();
    try {
      return parse(spelling);
    } catch (const Error& error) {
      throw error.at(location());
    }
  }

 private:
  const Value* value_;
  std::string file_;
  std::string key_;
};

// A map with known keys, each of which may be written in camelCase or snake_case. Any other key is refused,
// except those starting with "x-", which can hold YAML anchors.
class Fields {
 public:
  Fields(const Field& map, const Strings& known_keys);

  // Nothing if the key is absent or null.
  [[nodiscard]] std::optional<Field> operator[](std::string_view key) const;
  [[nodiscard]] Field required(std::string_view key) const;
  // These leave `target` alone if the key is absent.
  void read(std::string_view key, std::string& target) const;
  void read(std::string_view key, bool& target) const;

 private:
  Field map_;
  std::vector<std::pair<std::string, Field>> members_;
};

std::string camel_case(std::string_view snake_case);

}  // namespace train
