#include "backends/vertex/settings.hpp"

#include "backends/vertex/service.hpp"
#include "unit/support/sandbox.hpp"
#include "unit/support/testing.hpp"

namespace train::vertex {

TEST_CASE("Vertex's project and region come from flags, then gcloud, then the environment") {
  const Sandbox sandbox;
  SettingValues values;
  const auto location = [&](const LoginOptions& login = {}) {
    const auto settings = parse_settings(values, login);
    return settings.project + " " + settings.region;
  };

  sandbox.set_variable("GOOGLE_CLOUD_PROJECT", "variable");
  sandbox.write(".config/gcloud/configurations/config_default", "[compute]\nregion = compute\n");
  CHECK(location() == "variable compute");

  sandbox.write(".config/gcloud/configurations/config_work",
                "[core]\nproject = work\n[ai]\nregion = ai\n[compute]\nregion = compute\n");
  CHECK(location({.configuration = "work"}) == "work ai");

  values.put(kProject, "example.com:flag");
  values.put(kRegion, "flag");
  CHECK(location({.configuration = "work"}) == "example.com:flag flag");
}

TEST_CASE("a missing or bad Vertex project or region is an error only on connecting") {
  const Sandbox sandbox;
  FakeWorld world;
  SettingValues values;
  const auto connect_error = [&] {
    const auto settings = parse_settings(values, {});
    return refusal([&] { make_service(settings, world.context); });
  };

  CHECK(contains(connect_error(), "--project PROJECT"));
  values.put(kProject, "p");
  CHECK(contains(connect_error(), "--region REGION"));
  values.put(kRegion, "a.b");
  CHECK(connect_error() == "--region: 'a.b' is not a valid name on Google Cloud");
}

}  // namespace train::vertex
