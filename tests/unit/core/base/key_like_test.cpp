#include "core/base/key_like.hpp"

#include "unit/support/testing.hpp"

namespace train {

TEST_CASE("keys and tokens are told from names") {
  for (const char* key : {"c2VjcmV0/a2V5IG1hdGVyaWFs", "ghp_16C7e42F292c6912E7710c838347Ae178B4a", "wJalrXUtnFEMI",
                          "AKIAIOSFODNN7EXAMPLE", "550e8400-e29b-41d4-a716-446655440000"}) {
    CHECK(may_be_key(key));
  }
  for (const char* name : {"", "workerPoolSpecs", "PYTHONUNBUFFERED", "AWS_S3_BUCKET", "us-central1", "gs://b/a.txt"}) {
    CHECK_FALSE(may_be_key(name));
  }
}

}  // namespace train
