#include "core/submit/stage.hpp"

#include "core/document/json.hpp"
#include "core/os/paths.hpp"
#include "unit/support/sandbox.hpp"
#include "unit/support/testing.hpp"

namespace train {
namespace {

SecretLookup fixed_secret(const std::string& value, bool needs_uploads = false) {
  return {.placeholder = "<the S3 secret key>",
          .fetch = [value](Context&) { return value; },
          .needs_uploads = needs_uploads};
}

}  // namespace

TEST_CASE("a secret goes only into its recorded slot, and never into text that spells its placeholder") {
  FakeWorld world;
  Plan plan{.body = Map{{"name", "<the S3 secret key>"}, {"stores", List{Map{{"id", "data"}}}}},
            .secrets = {Map{}, Map{}},
            .shared = {Map{}}};
  reserve_secret(plan, {.keys = {"stores", "0", "password"}}, fixed_secret("one"));
  reserve_secret(plan, {.section = PlanPath::Section::secrets, .object = 1, .keys = {"key"}}, fixed_secret("two"));
  reserve_secret(plan, {.section = PlanPath::Section::shared, .keys = {"key"}}, fixed_secret("three"));
  CHECK(plan.body["stores"].first()["password"].text() == "<the S3 secret key>");

  stage(plan, world.context);
  CHECK(to_json(plan.body) == R"({"name":"<the S3 secret key>","stores":[{"id":"data","password":"one"}]})");
  CHECK(to_json(plan.secrets) == R"([{},{"key":"two"}])");
  CHECK(to_json(plan.shared) == R"([{"key":"three"}])");
}

TEST_CASE("a secret slot that an overlay has changed or removed is left as the overlay has it") {
  const std::vector<std::pair<Value, std::string>> rows{
      {Map{{"store", Map{{"password", "my own"}}}}, R"({"store":{"password":"my own"}})"},
      {Map{{"store", Map{{"password", Value()}}}}, R"({"store":{}})"},
      {Map{{"store", Value()}}, "{}"},
  };
  for (const auto& [overlay, expected] : rows) {
    FakeWorld world;
    Plan plan{.body = Map{{"store", Map{}}}};
    reserve_secret(plan, {.keys = {"store", "password"}}, fixed_secret("secret"));
    merge_into(plan.body, overlay);

    stage(plan, world.context);
    CHECK(to_json(plan.body) == expected);
  }
}

TEST_CASE("a secret slot needs a parent") {
  Plan plan{.body = Map{{"stores", List{}}}};
  CHECK(refusal([&] { reserve_secret(plan, {.keys = {"stores", "0", "password"}}, fixed_secret("x")); }) ==
        "the plan has no place for a secret at stores.0.password");
}

TEST_CASE("a dry run that shows secrets uploads nothing, and leaves out those that need an upload") {
  const Sandbox sandbox;
  FakeWorld world;
  Plan plan{.body = Map{}, .uploads = {{.uri = {.path = "staged"}, .text = "x"}}};
  reserve_secret(plan, {.keys = {"key"}}, fixed_secret("known"));
  reserve_secret(plan, {.keys = {"url"}}, fixed_secret("later", /*needs_uploads=*/true));

  fill_in_available_secrets(plan, world.context);
  CHECK(to_json(plan.body) == R"({"key":"known","url":"<the S3 secret key>"})");
  CHECK_FALSE(path_exists("staged"));
}

TEST_CASE("staging uploads the code before it fetches secrets, and again only if the stored copy differs") {
  const Sandbox sandbox;
  FakeWorld world;
  const Uri uri{.path = sandbox.path() + "/code.tar.gz"};
  const auto code = std::make_shared<File>(File::temporary());
  code->write("archive");
  Plan plan{.body = Map{},
            .uploads = {{.uri = uri, .file = code}, {.uri = {.path = sandbox.path() + "/run.sh"}, .text = "exit"}}};
  reserve_secret(plan, {.keys = {"url"}}, {.placeholder = "?", .fetch = [&](Context&) { return read_file(uri.path); }});

  stage(plan, world.context);
  CHECK(plan.body["url"].text() == "archive");
  CHECK(read_file("run.sh") == "exit");

  stage(plan, world.context);
  sandbox.write("code.tar.gz", "damaged");
  stage(plan, world.context);
  const auto uploading = "uploading 7 B of code to " + uri.text();
  CHECK(world.reporter.lines == Strings{uploading, "the code is already at " + uri.text(), uploading});
  CHECK(read_file(uri.path) == "archive");
}

}  // namespace train
