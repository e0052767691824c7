#include "core/auth/signature_v4.hpp"
#include "core/base/digest.hpp"
#include "core/storage/azure_account.hpp"
#include "unit/support/testing.hpp"

// The expected values are those of each cloud's own Python library.
namespace train {

TEST_CASE("an S3 request is signed as by botocore") {
  Request request{"POST", "http://127.0.0.1:9000/bkt/a%20b?uploads="};
  sign_s3_request(request, {"id", "labsecret123"}, "us-east-1", parse_time("2026-12-25T00:00:00Z").value());
  CHECK(request.headers["authorization"].ends_with("b4da2d565fd70ef0e4786e9432e2e424dfd3fee33cda5e82242e68d6e43b8e1d"));
}

TEST_CASE("a Shared Key request is signed as by Azure's SDK") {
  const Request request{"PUT",
                        "https://h/share1/a%20b/f.bin?comp=range",
                        {{"content-type", "application/octet-stream"},
                         {"x-ms-date", "Fri, 25 Dec 2026 00:00:00 GMT"},
                         {"x-ms-range", "bytes=0-4"},
                         {"x-ms-version", "2021-12-02"},
                         {"x-ms-write", "update"}},
                        "hello"};
  CHECK(to_base64(hmac_sha256(std::string(32, 'k'), shared_key_text(request, "labacct"))) ==
        "yoxU5J3nkh67FggAEhQYHwprRHWY2qwHuyrL2+ExHfs=");
}

}  // namespace train
