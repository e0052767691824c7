#include "core/backend/capabilities.hpp"

#include "unit/support/rendering.hpp"
#include "unit/support/testing.hpp"

namespace train {
namespace {

// The error, or else the warnings, for a shell job with these further keys.
std::string support_verdict(const std::string& keys, const Capabilities& capabilities = {}) {
  const auto spec = spec_from_yaml("name: a\nshell: 'true'\n" + keys);
  Notices notices;
  auto error = refusal([&] { check_support(spec, "x", capabilities, notices); });
  if (error != "no error") return error;

  Recorder reporter;
  notices.flush(reporter, false);
  return join(reporter.lines, "\n");
}

}  // namespace

TEST_CASE("an undeclared feature is refused if it is essential, and otherwise ignored") {
  const std::string remedy = " | remove that setting, or choose another backend";
  const StringMap verdicts{
      {"", ""},
      {"spot: true\nttl: 1h", "backend x ignores --spot, --ttl"},
      {"image: i\nroles: {chief: {cpu: 1}, worker: {cpu: 2}}", "backend x ignores the image, --cpu"},
      {"maxRunTime: 1h\nspot: true", "backend x does not support --max-run-time" + remedy},
      {"roles: {chief: {}, ps: {}, evaluator: {}}",
       "backend x does not support parameter servers, evaluators" + remedy},
      {"secrets: [A, B=s/k]", "backend x does not support --secret, --secret NAME=SECRET/KEY" + remedy},
      {"google: {flexStart: true}", "backend x ignores --flex-start"},
      {"google: {enableWebAccess: true, tensorboard: t}",
       "backend x ignores --enable-web-access (enableWebAccess), tensorboard"},
      {"google: {kmsKeyName: k, tensorboard: t}", "backend x does not support --kms-key (kmsKeyName)" + remedy},
  };
  for (const auto& [keys, verdict] : verdicts) {
    CAPTURE(keys);
    CHECK(support_verdict(keys) == verdict);
  }
}

TEST_CASE("a backend's declaration overrides a feature's default, and its remark is the hint") {
  CHECK(support_verdict("maxRunTime: 1h", {{Feature::run_time_limit, {Support::yes, "in whole hours"}}}).empty());
  CHECK(support_verdict("maxRunTime: 1h", {{Feature::run_time_limit, {Support::ignored}}}) ==
        "backend x ignores --max-run-time");

  const Capability refused{Support::refused, "ask your admin"};
  CHECK(support_verdict("spot: true\nqueue: q", {{Feature::spot, refused}, {Feature::queue, refused}}) ==
        "backend x does not support --spot, --queue | ask your admin");
}

}  // namespace train
