#include "core/storage/stores.hpp"

#include "unit/core/storage/store_fixture.hpp"

namespace train {

TEST_CASE_METHOD(StoreFixture, "a store is opened once for each bucket and signature, with no request") {
  CHECK(&open("gs://b/x") == &open("gs://b/y"));
  CHECK(&open("gs://b") != &open("s3://b"));
  CHECK(&open("https://a.blob.core.windows.net/c?sv=1") != &open("https://a.blob.core.windows.net/c?sv=2"));
  CHECK(transport.requests().empty());
}

TEST_CASE_METHOD(StoreFixture, "storage inside a cluster cannot be opened without its backend") {
  CHECK(refusal([&] { open("pvc://data/x"); }) ==
        "pvc://data is in a Kubernetes cluster, which this backend does not reach | choose that cluster's --target, or "
        "--backend kubernetes");
  CHECK(refusal([&] { open("nfs://host/x"); }) ==
        "nfs://host can only be reached from inside a cluster | mount it in a job with --mount, or have a PVC created "
        "for that export and use pvc://NAME");
}

TEST_CASE_METHOD(StoreFixture, "a signed container may be on any host") {
  accept_all_requests();

  context.stores.open_signed_container("http://emulator.test:10000/acct/box/?sv=1")->stat("a");

  CHECK(request_lines() == Strings{"HEAD http://emulator.test:10000/acct/box/a?sv=1"});
}

TEST_CASE_METHOD(StoreFixture, "parts grow so that a huge file stays within its store's limit on their number") {
  CHECK(open("s3://b").layout(kGiB).part_size == 8 * kMiB);
  CHECK(open("s3://b").layout(100 * kGiB).part_size == 16 * kMiB);
  CHECK(open("https://a.blob.core.windows.net/c").layout(100 * kGiB).part_size == 8 * kMiB);
  CHECK(open("https://a.blob.core.windows.net/c").layout(1000 * kGiB).part_size == 24 * kMiB);
  CHECK(open("https://a.file.core.windows.net/s").layout(1000 * kGiB).part_size == 4 * kMiB);
}

}  // namespace train
