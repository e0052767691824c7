#include "core/spec/job_spec.hpp"

#include "unit/support/rendering.hpp"
#include "unit/support/testing.hpp"

namespace train {

TEST_CASE("the framework and --success choose the roles that decide a job's success") {
  const std::map<std::string, Strings> deciding_roles{
      {"framework: tensorflow", {"chief"}},
      {"framework: pytorch", {"chief", "worker"}},
      {"framework: pytorch\nsuccess: chief", {"chief"}},
      {"success: all", {"chief", "worker"}},
      {"tpu: {type: v4-8}", {"chief", "worker"}},
  };
  for (const auto& [job, expected] : deciding_roles) {
    CAPTURE(job);
    const auto spec = spec_from_yaml("name: a\nimage: i\nroles: {chief: {}, worker: {}, ps: {}}\n" + job);
    Strings deciding;
    for (const auto& [kind, role] : spec.roles) {
      if (decides_success(spec, kind)) deciding.push_back(name_of(kind));
    }
    CHECK(deciding == expected);
  }
}

TEST_CASE("a value given in place of SECRET/KEY is refused without being shown") {
  const std::string text = GENERATE("hunter2", "a/b/c", "Upper/key", "/key", "name/");
  CHECK(refusal([&] { parse_secret_source(text); }) ==
        "expected the SECRET/KEY of a Secret in the cluster, not a value | to pass a value, export it as NAME and give "
        "only that name");
}

}  // namespace train
