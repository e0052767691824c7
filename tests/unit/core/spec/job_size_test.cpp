#include "core/spec/job_size.hpp"

#include "unit/support/testing.hpp"

namespace train {

TEST_CASE("a job's size is counted for each of its roles") {
  JobSpec spec;
  spec.roles[RoleKind::chief] = {};
  const auto check = [&] { return cut(refusal([&] { check_job_size(spec); }), " | ").first; };
  std::string limit;

  SECTION("arguments") {
    spec.args.resize(kMaxArguments);
    limit = "250000 arguments";
  }
  SECTION("variables") {
    for (std::size_t number = 0; number <= kMaxVariables / 2; ++number) spec.env["V" + std::to_string(number)] = "";
    limit = "100000 variables";
  }
  SECTION("text") {
    spec.args.assign(6, std::string(kMiB, 'x'));
    limit = "6 MiB of variables and arguments";
  }

  CHECK(check() == "no error");
  spec.roles[RoleKind::worker] = {};
  CHECK(check() == "the job has more than the limit of " + limit + ", counted for each of its roles");
}

}  // namespace train
