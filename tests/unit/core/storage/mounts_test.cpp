#include "core/storage/mounts.hpp"

#include "unit/support/testing.hpp"

namespace train {

TEST_CASE("a location is reached through the mount that is closest to it") {
  const std::vector<Mount> mounts{{.source = "gs://b", .path = "/all"}, {.source = "gs://b/raw", .path = "/raw"}};
  const StringMap rows{
      {"gs://b", "/all"},         {"gs://b/x", "/all/x"}, {"gs://b/raw", "/raw"},
      {"gs://b/raw/x", "/raw/x"}, {"gs://c/x", "none"},
  };
  for (const auto& [uri, path] : rows) CHECK(mounted_path(mounts, parse_uri(uri)).value_or("none") == path);
}

TEST_CASE("a path is in the job's own volume if a mount, a scratch disk or the overlay has a folder above it") {
  JobSpec spec;
  spec.mounts = {{.source = "pvc://a", .path = "/gcs/mounted/"}};
  spec.scratch = {{.path = "/gcs/b/scratch"}};
  spec.overlay = Map{{"volumeMounts", List(1, Map{{"mountPath", "/gcs/overlaid"}})}};

  for (const auto* path : {"/gcs/mounted", "/gcs/b/scratch/", "/gcs/overlaid/x/y"}) CHECK(is_in_own_volume(spec, path));
  for (const auto* path : {"/gcs/mounted-2", "/gcs/b", "/", ""}) CHECK_FALSE(is_in_own_volume(spec, path));
}

TEST_CASE("storage that has no mount gets one under /mnt/train, once") {
  // The location, the new mount's source, and the location's path.
  const std::vector<Strings> rows{
      {"gs://b/x", "gs://b", "/mnt/train/gs/b/x"},
      {"s3://b/x", "s3://b", "/mnt/train/s3/b/x"},
      {"pvc://data", "pvc://data", "/mnt/train/pvc/data"},
      {"nfs://host/export/x", "nfs://host/export", "/mnt/train/nfs/host/export/x"},
      {"https://a.blob.core.windows.net/c/x", "https://a.blob.core.windows.net/c", "/mnt/train/blob/a/c/x"},
      {"https://a.file.core.windows.net/s/x", "https://a.file.core.windows.net/s", "/mnt/train/files/a/s/x"},
  };
  for (const auto& row : rows) {
    std::vector<Mount> mounts;
    ensure_mounted(mounts, parse_uri(row[0]), /*read_only=*/true);

    CHECK(ensure_mounted(mounts, parse_uri(row[0]), /*read_only=*/false) == row[2]);
    REQUIRE(mounts.size() == 1);
    CHECK(mounts[0].source == row[1]);
    CHECK(mounts[0].read_only);
  }
}

}  // namespace train
