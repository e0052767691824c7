#include "core/storage/azure_signing.hpp"

#include "unit/core/storage/store_fixture.hpp"

// The expected signatures are those of Azure's Python SDK.
namespace train {

TEST_CASE("a Shared Key request is signed as by Azure's SDK") {
  const Request request{.method = "PUT",
                        .url = "https://h/share1/a%20b/f.bin?comp=range",
                        .headers = {{"content-type", "application/octet-stream"},
                                    {"x-ms-date", "Fri, 25 Dec 2026 00:00:00 GMT"},
                                    {"x-ms-range", "bytes=0-4"},
                                    {"x-ms-version", "2021-12-02"},
                                    {"x-ms-write", "update"}},
                        .body = "hello"};

  CHECK(shared_key_authorization(request, "labacct", kLabAccountKey) ==
        "SharedKey labacct:yoxU5J3nkh67FggAEhQYHwprRHWY2qwHuyrL2+ExHfs=");
  CHECK(refusal([&] { shared_key_authorization(request, "labacct", "not base64!"); }) ==
        "the storage key is not base64 | copy it again from the account");
}

TEST_CASE("a shared access signature is made as by Azure's SDK") {
  // The service, the type of resource, and the signature.
  const std::vector<Strings> rows{{"blob", "b", "XOzWw1F7sW0VYhhF40PUuOxpIrbchV24VFhii9bxWOc="},
                                  {"file", "f", "/nYBt2RsgFRsV7JGskALIQgFwOn0Pej5CpgETtopsZ4="}};
  for (const auto& row : rows) {
    const auto file = parse_uri("https://labacct." + row[0] + ".core.windows.net/box/a%20b/f.bin");

    CHECK(
        read_only_sas(file, kLabAccountKey, FakeClock().now() + std::chrono::days(7)) ==
        StringMap{{"sp", "r"}, {"se", "2026-01-08T00:00:00Z"}, {"sv", "2021-12-02"}, {"sr", row[1]}, {"sig", row[2]}});
  }
}

}  // namespace train
