#include "core/auth/gcloud_properties.hpp"

#include "unit/core/auth/cloud_fixture.hpp"

namespace train {

TEST_CASE_METHOD(CloudFixture, "a gcloud property comes from its variable, or else the chosen configuration") {
  CHECK(gcloud_property("core/project").empty());

  for (const std::string name : {"default", "active", "named", "flag"}) {
    sandbox.write(".config/gcloud/configurations/config_" + name, "[core]\nproject = of-" + name + "\n");
  }
  CHECK(gcloud_property("core/project") == "of-default");
  CHECK(gcloud_property("ai/project").empty());

  sandbox.write(".config/gcloud/active_config", "active\n");
  CHECK(gcloud_property("core/project") == "of-active");

  set_variables({{"CLOUDSDK_ACTIVE_CONFIG_NAME", "named"}});
  CHECK(gcloud_property("core/project") == "of-named");
  CHECK(gcloud_property("core/project", "flag") == "of-flag");

  set_variables({{"CLOUDSDK_CORE_PROJECT", "of-variable"}});
  CHECK(gcloud_property("core/project", "flag") == "of-variable");
}

}  // namespace train
