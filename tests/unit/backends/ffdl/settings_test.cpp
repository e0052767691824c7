#include "backends/ffdl/settings.hpp"

#include "unit/support/sandbox.hpp"
#include "unit/support/testing.hpp"

namespace train {
namespace {

std::string ffdl_server_of(const SettingValues& values) {
  const auto server = ffdl::parse_settings(values).server.get();
  return join({server.url, server.user, server.password}, " ");
}

}  // namespace

TEST_CASE("ffdl takes its login from the URL, then the flag, then the variables") {
  const Sandbox sandbox;
  SettingValues values;
  sandbox.set_variable("DLAAS_URL", "ffdl.test:31234/prefix/");
  sandbox.set_variable("DLAAS_USERNAME", "variable");
  sandbox.set_variable("DLAAS_PASSWORD", "password");
  CHECK(ffdl_server_of(values) == "http://ffdl.test:31234/prefix variable password");

  values.put(ffdl::kUser, "flag");
  CHECK(ffdl_server_of(values) == "http://ffdl.test:31234/prefix flag password");

  values.put(ffdl::kUrl, "https://me%40home:p%3Aw@other.test");
  CHECK(ffdl_server_of(values) == "https://other.test me@home p:w");
}

TEST_CASE("ffdl refuses a user name that would change its header") {
  const Sandbox sandbox;
  SettingValues values;
  values.put(ffdl::kUrl, "ffdl.test");
  values.put(ffdl::kUser, GENERATE("a=b", "a;b"));
  CHECK(refusal([&] { ffdl_server_of(values); }) == "an FfDL user name cannot contain = or ;");
}

TEST_CASE("ffdl asks for its server and its storage endpoint only where they are used") {
  const Sandbox sandbox;
  const auto settings = ffdl::parse_settings({});
  CHECK(contains(refusal([&] { return settings.server.get(); }), "--ffdl-url URL"));
  CHECK(contains(refusal([&] { return settings.storage_endpoint.get(); }), "--storage-endpoint URL"));
}

TEST_CASE("ffdl's storage endpoint defaults to this machine's for S3") {
  const Sandbox sandbox;
  sandbox.set_variable("AWS_ENDPOINT_URL", "http://any.test");
  CHECK(ffdl::parse_settings({}).storage_endpoint.get() == "http://any.test");
  sandbox.set_variable("AWS_ENDPOINT_URL_S3", "http://s3.test");
  CHECK(ffdl::parse_settings({}).storage_endpoint.get() == "http://s3.test");
}

TEST_CASE("ffdl declares the settings that find a job again") {
  Strings locating;
  for (const auto* setting : ffdl::declared_settings()) {
    if (setting->locates) locating.emplace_back(setting->name);
  }
  CHECK(locating == Strings{"ffdl-url", "ffdl-user"});
}

}  // namespace train
