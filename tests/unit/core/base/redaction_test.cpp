#include "core/base/redaction.hpp"

#include "unit/support/testing.hpp"

namespace train {

TEST_CASE("secrets, signatures and passwords are hidden") {
  register_secret("correct horse");
  CHECK(redact("a correct horse b") == "a *** b");
  CHECK(redact("https://a.example/c?sv=1&sig=abc%2F&sp=r") == "https://a.example/c?sv=1&sig=***&sp=r");
  CHECK_FALSE(contains(redact("https://h/o?X-Amz-Signature=deadbeef"), "deadbeef"));
  CHECK_FALSE(contains(redact("https://me:hunter2@h/"), "hunter2"));
}

}  // namespace train
