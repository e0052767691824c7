#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <string_view>
#include <utility>

namespace train {

// A storage location, however it was written.
struct Uri {
  // `slurm` is the folders of the chosen Slurm cluster: slurm:///PATH, or slurm://~/PATH in the home folder.
  enum class Kind : std::uint8_t { local, pvc, nfs, slurm, gcs, s3, azure_blob, azure_files };

  Kind kind = Kind::local;
  // An Azure account or an NFS server.
  std::string account;
  // A bucket, container, share or PVC.
  std::string container;
  // Within the container, decoded, with no slash at either end. A local path is as given.
  std::string path;
  // Azure's, such as core.windows.net.
  std::string suffix;
  // A shared access signature, still encoded.
  std::string query;
  // Whether a blob container was named by its Data Lake host, ACCOUNT.dfs.SUFFIX.
  bool data_lake = false;

  [[nodiscard]] bool is_azure() const { return kind == Kind::azure_blob || kind == Kind::azure_files; }
  // Whether it is in a store of names that have no real folders.
  [[nodiscard]] bool is_in_object_store() const {
    return kind == Kind::gcs || kind == Kind::s3 || kind == Kind::azure_blob;
  }
  // In one spelling, without the query.
  [[nodiscard]] std::string text() const;
  // The whole bucket, container or share.
  [[nodiscard]] Uri root() const;
  [[nodiscard]] Uri child(const std::string& name) const;
  // What follows this in `other`: "" if they are equal, nothing if `other` lies elsewhere.
  [[nodiscard]] std::optional<std::string> below(const Uri& other) const;
};

// Nothing for a URL that is not storage. Throws for one that is, but has a bad name.
std::optional<Uri> try_parse_uri(std::string_view text);
// Throws in both cases.
Uri parse_uri(std::string_view text);
// An address and its query. A "?" that no NAME= follows is part of the address, as in the pattern train-?????.
std::pair<std::string, std::string> cut_query(std::string_view url);
// Whether `location` is anything but a local path.
bool is_remote(std::string_view location);

}  // namespace train
