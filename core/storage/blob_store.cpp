#include <fmt/format.h>

#include <algorithm>

#include "core/base/digest.hpp"
#include "core/document/xml.hpp"
#include "core/storage/azure_account.hpp"
#include "core/storage/stores.hpp"

namespace train {
namespace {

// Blocks that are never committed vanish by themselves.
class BlobUpload : public Upload {
 public:
  BlobUpload(AzureAccount& account, std::string path, std::size_t blocks)
      : account_(account), path_(std::move(path)), ids_(blocks) {}

  // A block is named by its content, so that two writers of one blob cannot mix theirs up.
  void put(std::size_t index, std::uint64_t, std::string_view bytes) override {
    const auto digest = md5(bytes);
    const auto& id = ids_.at(index) = to_base64(fmt::format("{:06}-{}", index, to_hex(digest)));
    account_.send("PUT", path_, {{"comp", "block"}, {"blockid", id}}, {{"content-md5", to_base64(digest)}}, bytes);
  }

  void finish(const std::string& md5) override {
    const auto body = R"(<?xml version="1.0" encoding="utf-8"?><BlockList><Latest>)" + join(ids_, "</Latest><Latest>") +
                      "</Latest></BlockList>";
    account_.send("PUT", path_, {{"comp", "blocklist"}}, {{"x-ms-blob-content-md5", to_base64(md5)}}, body);
  }

 private:
  AzureAccount& account_;
  std::string path_;
  Strings ids_;
};

class BlobStore : public Store {
 public:
  explicit BlobStore(std::shared_ptr<AzureAccount> account) : account_(std::move(account)) {}

  std::optional<Entry> stat(const std::string& path) override { return account_->stat(path); }

  void list(const std::string& folder, bool recursive, const std::function<void(Entry)>& visit) override {
    const auto prefix = folder.empty() ? "" : folder + "/";
    StringMap query{{"restype", "container"}};
    if (!prefix.empty()) query["prefix"] = prefix;
    if (!recursive) query["delimiter"] = "/";
    account_->list_pages("", query, [&](const Value& page) {
      for (const auto& [kind, item] : page["Blobs"].members()) {
        const auto name = item["Name"].text().substr(std::min(prefix.size(), item["Name"].text().size()));
        const auto& facts = item["Properties"];
        if (kind == "BlobPrefix") {
          visit({.name = trim_trailing(name, '/'), .is_folder = true});
        } else if (!name.empty() && !name.ends_with('/') && facts["ResourceType"].text() != "directory") {
          visit({name,
                 static_cast<std::uint64_t>(facts["Content-Length"].integer()),
                 {from_base64(facts["Content-MD5"].text()).value_or("")},
                 facts["Etag"].text()});
        }
      }
    });
  }

  std::string read(const std::string& path, const std::string& version, std::uint64_t offset,
                   std::size_t size) override {
    return account_->read(
        path, offset, size,
        version.empty() ? StringMap() : StringMap{{"if-match", '"' + replace_all(version, "\"", "") + '"'}});
  }

  [[nodiscard]] Layout layout(std::uint64_t size) const override { return {.part_size = part_size_for(size, 50'000)}; }

  void write(const std::string& path, std::string_view bytes, const std::string& md5) override {
    account_->send("PUT", path, {},
                   {{"x-ms-blob-type", "BlockBlob"},
                    {"content-md5", to_base64(md5)},
                    {"content-type", "application/octet-stream"}},
                   bytes);
  }

  std::unique_ptr<Upload> begin(const std::string& path, std::uint64_t size, const std::string&) override {
    return std::make_unique<BlobUpload>(*account_, path, (size - 1) / layout(size).part_size + 1);
  }

  void create() override { account_->send("PUT", "", {{"restype", "container"}}, {}, {}, {409}); }

  std::string signed_url(const std::string& path) override { return account_->signed_url(path); }

 private:
  std::shared_ptr<AzureAccount> account_;
};

}  // namespace

std::unique_ptr<Store> make_blob_store(std::shared_ptr<AzureAccount> account) {
  return std::make_unique<BlobStore>(std::move(account));
}

}  // namespace train
