#include "core/catalog/google_settings.hpp"

#include "unit/support/testing.hpp"

namespace train {

TEST_CASE("every key of Vertex's jobSpec is a known setting") {
  Strings known;
  for (const auto& setting : google_settings()) known.emplace_back(setting.key);
  for (const auto& key : vertex_job_keys()) {
    CAPTURE(key);
    CHECK(contains(known, key));
  }
}

TEST_CASE("a false Google setting removes an earlier true one") {
  Value settings = Map{{"enableWebAccess", true}};
  const Value off(false);
  read_google_setting(settings, "enableWebAccess", Field(off, "config.yaml"));
  CHECK(!settings.has("enableWebAccess"));
}

}  // namespace train
