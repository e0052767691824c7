// Azure Files: https://learn.microsoft.com/en-us/rest/api/storageservices/file-service-rest-api

#include <fmt/format.h>

#include <atomic>
#include <mutex>
#include <set>
#include <utility>

#include "core/base/digest.hpp"
#include "core/base/text.hpp"
#include "core/base/unicode.hpp"
#include "core/http/byte_range.hpp"
#include "core/storage/azure_grantor.hpp"
#include "core/storage/stores.hpp"

namespace train {
namespace {

constexpr int kAlreadyExists = 409;
// Azure's limits, in characters.
constexpr std::size_t kMaxShareNameLength = 255;
constexpr std::size_t kMaxSharePathLength = 2048;

// What an emulator or an older service answers to an operation that it does not have.
std::vector<int> unknown_operation_statuses() { return {400, 405, 501}; }

// The service requires these SMB properties on each new file or directory.
StringMap default_smb_headers() {
  return {{"x-ms-file-permission", "inherit"},
          {"x-ms-file-attributes", "none"},
          {"x-ms-file-creation-time", "now"},
          {"x-ms-file-last-write-time", "now"}};
}

// And these when any other property is set.
StringMap unchanged_smb_headers() {
  return {{"x-ms-file-permission", "preserve"},
          {"x-ms-file-attributes", "preserve"},
          {"x-ms-file-creation-time", "preserve"},
          {"x-ms-file-last-write-time", "preserve"}};
}

void check_share_path(const std::string& path) {
  for (const auto& name : split(path, "/")) {
    if (character_count(name) > kMaxShareNameLength || character_count(path) > kMaxSharePathLength) {
      throw Error(
          ErrorKind::rejected, path + " is too long for an Azure file share",
          fmt::format("a name there can have {} characters, and a path {}", kMaxShareNameLength, kMaxSharePathLength));
    }

    // The service would silently drop a final dot, and so write another file.
    const bool has_reserved_character = name.find_first_of(R"("\:|<>*?)") != std::string::npos;
    if (has_reserved_character || name.ends_with('.')) {
      throw usage_error(path + " is not a valid file name in an Azure file share",
                        R"(a name there cannot contain any of "\:|<>*? or end in a dot)");
    }
  }
}

// A file has its full size from the start, so it is written under a temporary name and renamed. Its checksum is set
// after the last byte, and so marks it as complete even on a service that cannot rename.
class ShareUpload : public Upload {
 public:
  // `can_rename` belongs to the store, and is cleared when a rename turns out not to work.
  ShareUpload(AzureAccount& account, std::string path, std::uint64_t size, std::atomic<bool>& can_rename)
      : account_(account),
        final_path_(std::move(path)),
        written_path_(can_rename ? partial_name(final_path_) : final_path_),
        can_rename_(can_rename) {
    auto headers = default_smb_headers();
    headers["x-ms-type"] = "file";
    headers["x-ms-content-length"] = std::to_string(size);
    account_.send({.method = "PUT", .path = written_path_, .headers = headers});
  }

  ~ShareUpload() override {
    if (!finished_) try_to_clean_up([&] { account_.send({.method = "DELETE", .path = written_path_}); });
  }

  void put(std::size_t, std::uint64_t offset, std::string_view bytes) override {
    account_.send({.method = "PUT",
                   .path = written_path_,
                   .query = {{"comp", "range"}},
                   .headers = {{"x-ms-write", "update"},
                               {"x-ms-range", byte_range(offset, bytes.size())},
                               {"content-md5", to_base64(md5(bytes))}},
                   .body = bytes});
  }

  void finish(const std::string& md5) override {
    auto headers = unchanged_smb_headers();
    headers["x-ms-content-md5"] = to_base64(md5);
    account_.send({.method = "PUT",
                   .path = written_path_,
                   .query = {{"comp", "properties"}},
                   .headers = headers,
                   .allowed_statuses = unknown_operation_statuses()});

    if (written_path_ != final_path_) rename(md5);
    finished_ = true;
  }

 private:
  void rename(const std::string& md5) {
    auto allowed_statuses = unknown_operation_statuses();
    allowed_statuses.push_back(404);
    const auto response = account_.send({.method = "PUT",
                                         .path = final_path_,
                                         .query = {{"comp", "rename"}},
                                         .headers = {{"x-ms-file-rename-source", account_.url_of(written_path_)},
                                                     {"x-ms-file-rename-replace-if-exists", "true"}},
                                         .allowed_statuses = allowed_statuses});
    if (response.ok()) return;

    // A retry fails if an earlier attempt renamed the file and its reply was lost.
    const auto stored = account_.stat(final_path_);
    if (stored && stored->checksum.digest == md5) return;

    can_rename_ = false;
    const auto error = reply_error(response, "cannot write " + final_path_);
    throw StartOver(error.kind(), error.what());
  }

  AzureAccount& account_;
  std::string final_path_;
  std::string written_path_;
  std::atomic<bool>& can_rename_;
  bool finished_ = false;
};

class ShareStore : public Store, public Grantor {
 public:
  explicit ShareStore(std::unique_ptr<AzureAccount> account) : account_(std::move(account)) {}

  std::optional<Entry> stat(const std::string& path) override { return account_->stat(path); }

  // The service lists one directory at a time.
  void list(const std::string& folder, bool recursive, const std::function<void(Entry)>& visit) override {
    Strings pending_prefixes{""};
    while (!pending_prefixes.empty()) {
      const auto prefix = pending_prefixes.back();
      pending_prefixes.pop_back();

      const auto directory = trim_trailing(folder_prefix(folder) + prefix, '/');
      account_->list(directory, {{"restype", "directory"}}, [&](const AzureListItem& item) {
        if (item.element == "File") {
          visit({.name = prefix + item.name, .size = item.size});
        } else if (!recursive) {
          visit({.name = item.name, .is_folder = true});
        } else if (prefix.size() < kMaxSharePathLength) {
          // The limit ends the listing of a service that invents directories.
          pending_prefixes.push_back(prefix + item.name + "/");
        }
      });
    }
  }

  bool has_folder(const std::string& path) override {
    const auto response = account_->send(
        {.method = "HEAD", .path = path, .query = {{"restype", "directory"}}, .allowed_statuses = {404}});
    return response.ok();
  }

  // The service has no conditional reads, but each reply names the version that it is from.
  std::string read(const std::string& path, const std::string& version, std::uint64_t offset,
                   std::size_t size) override {
    return account_->read(path, version, offset, size);
  }

  void check_path(const std::string& path) const override { check_share_path(path); }

  // One request can write at most 4 MiB.
  [[nodiscard]] Layout layout(std::uint64_t) const override { return {.part_size = 4 * kMiB}; }

  std::unique_ptr<Upload> begin(const std::string& path, std::uint64_t size, const std::string&) override {
    check_share_path(path);
    create_parent_directories(path);
    return std::make_unique<ShareUpload>(*account_, path, size, can_rename_);
  }

  void create() override {
    account_->send({.method = "PUT", .query = {{"restype", "share"}}, .allowed_statuses = {kAlreadyExists}});
  }

  std::string presigned_url(const std::string& path) override { return account_->presigned_url(path); }

  Grantor* grantor() override { return this; }

  void check_can_grant_writing() override { signer_.check_can_grant_writing(); }

  // A replica creates only the directories below the folder.
  WriteGrant grant_writing(const std::string& folder, const std::string& subfolder) override {
    auto grant = signer_.grant_writing(folder, subfolder);
    grant.headers.merge(default_smb_headers());
    check_share_path(folder);
    create_parent_directories(folder_prefix(folder));
    return grant;
  }

  ReadGrant grant_reading(const std::string& folder, const Strings& names) override {
    return signer_.grant_reading(folder, names);
  }

 private:
  void create_parent_directories(const std::string& path) {
    const std::scoped_lock lock(mutex_);
    for (std::size_t at = 0; at < path.size(); ++at) {
      if (path[at] != '/') continue;
      const auto directory = path.substr(0, at);
      if (known_directories_.contains(directory)) continue;

      account_->send({.method = "PUT",
                      .path = directory,
                      .query = {{"restype", "directory"}},
                      .headers = default_smb_headers(),
                      .allowed_statuses = {kAlreadyExists}});
      known_directories_.insert(directory);
    }
  }

  std::unique_ptr<AzureAccount> account_;
  AzureGrantor signer_{*account_};
  std::atomic<bool> can_rename_ = true;
  std::mutex mutex_;
  std::set<std::string> known_directories_;
};

}  // namespace

std::unique_ptr<Store> make_share_store(std::unique_ptr<AzureAccount> account) {
  return std::make_unique<ShareStore>(std::move(account));
}

}  // namespace train
