#pragma once

#include <string>

#include "backends/vertex/settings.hpp"
#include "core/document/value.hpp"
#include "unit/support/fakes.hpp"
#include "unit/support/sandbox.hpp"

namespace train::vertex {

// A job called "a", as the API returns it.
inline Value custom_job(const std::string& id, const std::string& state, const std::string& roles = "chief-1") {
  return Map{{"name", "projects/1/locations/r/customJobs/" + id},
             {"displayName", "a"},
             {"labels", Map{{"train-job", "a"}, {"train-digest", "v1-0"}, {"train-roles", roles}, {"team", "x"}}},
             {"state", "JOB_STATE_" + state},
             {"createTime", "2026-01-01T00:00:00Z"}};
}

// A user who is logged in to Google Cloud.
struct VertexWorld : FakeWorld {
  VertexWorld() { sandbox.set_variable("CLOUDSDK_AUTH_ACCESS_TOKEN", "a-test-token"); }

  Sandbox sandbox;
  Settings settings{.project = "p", .region = "r"};
};

}  // namespace train::vertex
