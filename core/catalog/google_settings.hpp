#pragma once

#include <cstdint>
#include <span>
#include <string_view>

#include "core/document/fields.hpp"

namespace train {

// A gcloud setting that only Google's services can honour. JobSpec::provider_settings holds them by key.
struct GoogleSetting {
  enum class Type : std::uint8_t { text, boolean, integer, duration, texts, map };

  std::string_view key;
  Type type = Type::text;
  // Whether it changes what runs or how that is protected, so that other backends must refuse it.
  bool essential = false;
};

std::span<const GoogleSetting> google_settings();

// The settings that are top-level fields of the jobSpec of a Vertex job, under the same key.
Strings vertex_job_keys();

// Checks `field` against the type of the setting `key`, and stores it unless it is false or empty.
void read_google_setting(Value& settings, std::string_view key, const Field& field);

}  // namespace train
