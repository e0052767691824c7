// Azure Blob Storage: https://learn.microsoft.com/en-us/rest/api/storageservices/blob-service-rest-api

#include <fmt/format.h>

#include <utility>

#include "core/base/digest.hpp"
#include "core/base/text.hpp"
#include "core/base/unicode.hpp"
#include "core/storage/azure_grantor.hpp"
#include "core/storage/stores.hpp"
#include "core/storage/xml_bodies.hpp"

namespace train {
namespace {

// There is nothing to clean up: Azure drops blocks that are never committed.
class BlobUpload : public Upload {
 public:
  BlobUpload(AzureAccount& account, std::string path, std::size_t block_count)
      : account_(account), path_(std::move(path)), block_ids_(block_count) {}

  void put(std::size_t index, std::uint64_t, std::string_view bytes) override {
    // A block is named by its content, so that two writers of one blob cannot mix theirs up.
    // All of a blob's IDs must be equally long.
    const auto digest = md5(bytes);
    const auto block_id = to_base64(fmt::format("{:06}-{}", index, to_hex(digest)));
    block_ids_.at(index) = block_id;

    account_.send({.method = "PUT",
                   .path = path_,
                   .query = {{"comp", "block"}, {"blockid", block_id}},
                   .headers = {{"content-md5", to_base64(digest)}},
                   .body = bytes});
  }

  void finish(const std::string& md5) override {
    const auto body = azure_block_list_xml(block_ids_);
    account_.send({.method = "PUT",
                   .path = path_,
                   .query = {{"comp", "blocklist"}},
                   .headers = {{"x-ms-blob-content-md5", to_base64(md5)}},
                   .body = body});
  }

 private:
  AzureAccount& account_;
  std::string path_;
  Strings block_ids_;
};

class BlobStore : public Store {
 public:
  explicit BlobStore(std::unique_ptr<AzureAccount> account) : account_(std::move(account)) {}

  std::optional<Entry> stat(const std::string& path) override { return account_->stat(path); }

  void list(const std::string& folder, bool recursive, const std::function<void(Entry)>& visit) override {
    const auto prefix = folder_prefix(folder);
    StringMap query{{"restype", "container"}, {"include", "metadata"}};
    if (!prefix.empty()) query["prefix"] = prefix;
    if (!recursive) query["delimiter"] = "/";

    account_->list("", query, [&](const AzureListItem& item) {
      const auto name = name_after_prefix(item.name, prefix);
      // The listed folder's own marker has no name here.
      const bool is_subfolder = item.is_folder && item.size == 0 && !name.empty();
      if (item.element == "BlobPrefix" || is_subfolder) {
        visit({.name = trim_trailing(name, '/'), .is_folder = true});
      } else {
        visit({.name = name, .size = item.size, .checksum = {.digest = item.md5}, .version = item.etag});
      }
    });
  }

  bool has_folder(const std::string& path) override {
    return is_azure_folder_marker(account_->send({.method = "HEAD", .path = path, .allowed_statuses = {404}}));
  }

  std::string read(const std::string& path, const std::string& version, std::uint64_t offset,
                   std::size_t size) override {
    // An ETag is quoted in a header, but not in a listing.
    StringMap headers;
    if (!version.empty()) headers["if-match"] = '"' + replace_all(version, "\"", "") + '"';
    return account_->read(path, version, offset, size, headers);
  }

  void check_path(const std::string& path) const override {
    check_object_name_length(character_count(path), "characters");
  }

  [[nodiscard]] Layout layout(std::uint64_t size) const override {
    constexpr std::uint64_t kMaxBlocks = 50'000;
    return {.part_size = part_size_for(size, kMaxBlocks)};
  }

  void write(const std::string& path, std::string_view bytes, const std::string& md5) override {
    account_->send({.method = "PUT",
                    .path = path,
                    .headers = {{"x-ms-blob-type", "BlockBlob"},
                                {"content-md5", to_base64(md5)},
                                {"content-type", "application/octet-stream"}},
                    .body = bytes});
  }

  std::unique_ptr<Upload> begin(const std::string& path, std::uint64_t size, const std::string&) override {
    return std::make_unique<BlobUpload>(*account_, path, part_count(size, layout(size).part_size));
  }

  void create() override {
    // 409 means that it exists already.
    account_->send({.method = "PUT", .query = {{"restype", "container"}}, .allowed_statuses = {409}});
  }

  std::string presigned_url(const std::string& path) override { return account_->presigned_url(path); }

  Grantor* grantor() override { return &grantor_; }

 private:
  std::unique_ptr<AzureAccount> account_;
  AzureGrantor grantor_{*account_};
};

}  // namespace

std::unique_ptr<Store> make_blob_store(std::unique_ptr<AzureAccount> account) {
  return std::make_unique<BlobStore>(std::move(account));
}

}  // namespace train
