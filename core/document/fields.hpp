#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <string_view>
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
  [[nodiscard]] std::size_t choice_index(const Strings& choices) const;
  // A single value counts as a list of one.
  [[nodiscard]] std::vector<Field> items() const;
  [[nodiscard]] Strings texts() const;
  [[nodiscard]] std::vector<Field> members() const;
  [[nodiscard]] StringMap text_map() const;
  // Its value is null if the key is absent.
  [[nodiscard]] Field member(const std::string& key) const { return {(*value_)[key], file_, key}; }
  // Another node in the place of this one. It must outlive the result.
  [[nodiscard]] Field with_value(const Value& value) const { return {value, file_, key_}; }
  // The same node, whose errors name only its file and line.
  [[nodiscard]] Field without_key() const { return {*value_, file_}; }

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

// A map with known keys. Any other key is refused, except those starting with "x-", which can hold YAML anchors.
class Fields {
 public:
  enum class Spelling : std::uint8_t { camel_or_snake_case, exact, any_case };

  Fields(const Field& map, const Strings& known_keys, Spelling spelling = Spelling::camel_or_snake_case);

  [[nodiscard]] const Field& whole() const { return map_; }

  // Nothing if the key is absent or null.
  [[nodiscard]] std::optional<Field> operator[](std::string_view key) const;
  [[nodiscard]] Field required(std::string_view key) const;
  // None if the key is absent.
  [[nodiscard]] std::vector<Field> items(std::string_view key) const;
  [[nodiscard]] std::vector<Field> members(std::string_view key) const;
  // These leave `target` alone if the key is absent.
  void read(std::string_view key, std::string& target) const;
  void read(std::string_view key, bool& target) const;

  // The members that nothing has asked for so far, so that a reader can report each one that it does not use.
  [[nodiscard]] std::vector<Field> unread() const;
  // Counts the key as read.
  void pass_over(std::string_view key) const;

 private:
  struct Member {
    std::string key;
    Field field;
    mutable bool was_read = false;
  };

  Field map_;
  std::vector<Member> members_;
};

std::string camel_case(std::string_view snake_case);

}  // namespace train
