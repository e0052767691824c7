#include "core/base/redaction.hpp"

#include "unit/support/testing.hpp"

namespace train {

TEST_CASE("a registered secret is hidden, also when it is percent-encoded") {
  register_secret("correct horse");
  CHECK(redact("a correct horse b") == "a *** b");
  CHECK(redact("/login/correct%20horse") == "/login/***");
}

TEST_CASE("signatures and passwords in URLs are hidden") {
  const StringMap rows{
      {"https://a.example/c?sv=1&sig=abc%2F&sp=r", "https://a.example/c?sv=1&sig=***&sp=r"},
      {"GET https://h/o?X-Amz-Signature=deadbeef failed", "GET https://h/o?X-Amz-Signature=*** failed"},
      {"https://h/o?access_token=abc", "https://h/o?access_token=***"},
      {"postgres://me:hunter@2@h/db", "postgres://me:***@h/db"},
  };
  for (const auto& [text, hidden] : rows) CHECK(redact(text) == hidden);
}

TEST_CASE("ordinary text is left alone") {
  register_secret("loss");  // too short to be hidden
  for (const char* text : {"epoch=3 loss=0.25", "eos_token=</s> pad_token=<pad>", "--signature=serving_default",
                           "a&b_token=1", "converged? lr=0.1", "https://h:8080/a?page=2&design=x",
                           "ssh://git@h/repo.git", "https://h:443/me@example.com", "wasbs://c@a.blob.example/d"}) {
    CHECK(redact(text) == text);
  }
}

}  // namespace train
