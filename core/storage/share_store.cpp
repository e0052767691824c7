#include <algorithm>
#include <atomic>
#include <set>

#include "core/base/digest.hpp"
#include "core/document/xml.hpp"
#include "core/http/paging.hpp"
#include "core/storage/azure_account.hpp"
#include "core/storage/stores.hpp"

namespace train {
namespace {

// The answers of an emulator or an older service to an operation that it lacks.
const std::vector<int>& unknown_operation() {
  static const std::vector<int> kStatuses{400, 405, 501};
  return kStatuses;
}

StringMap smb_headers(const char* permission, const char* attributes, const char* time) {
  return {{"x-ms-file-permission", permission},
          {"x-ms-file-attributes", attributes},
          {"x-ms-file-creation-time", time},
          {"x-ms-file-last-write-time", time}};
}

// A file has its full size from the start, so it is written under another name and renamed. Its checksum is set
// after the last byte, and so marks it as whole even where that is not possible.
class ShareUpload : public Upload {
 public:
  ShareUpload(AzureAccount& account, std::string path, std::uint64_t size, std::atomic<bool>& can_rename)
      : account_(account),
        path_(std::move(path)),
        written_(can_rename ? partial_name(path_) : path_),
        can_rename_(can_rename) {
    auto headers = smb_headers("inherit", "none", "now");
    headers.insert({{"x-ms-type", "file"}, {"x-ms-content-length", std::to_string(size)}});
    account_.send("PUT", written_, {}, headers);
  }

  ~ShareUpload() override {
    if (!finished_) try_to_clean_up([&] { account_.send("DELETE", written_, {}); });
  }

  void put(std::size_t, std::uint64_t offset, std::string_view bytes) override {
    account_.send("PUT", written_, {{"comp", "range"}},
                  {{"x-ms-write", "update"},
                   {"x-ms-range", byte_range(offset, bytes.size())},
                   {"content-md5", to_base64(md5(bytes))}},
                  bytes);
  }

  void finish(const std::string& md5) override {
    auto headers = smb_headers("preserve", "preserve", "preserve");
    headers["x-ms-content-md5"] = to_base64(md5);
    account_.send("PUT", written_, {{"comp", "properties"}}, headers, {}, unknown_operation());
    if (written_ != path_) rename(md5);
    finished_ = true;
  }

 private:
  void rename(const std::string& md5) {
    auto allowed = unknown_operation();
    allowed.push_back(404);
    const auto response = account_.send(
        "PUT", path_, {{"comp", "rename"}},
        {{"x-ms-file-rename-source", account_.url_of(written_)}, {"x-ms-file-rename-replace-if-exists", "true"}}, {},
        allowed);
    // The source is gone also when an earlier try renamed it and its reply was lost.
    if (response.ok() || account_.stat(path_).value_or(Entry()).checksum.digest == md5) return;
    can_rename_ = false;
    const auto error = reply_error(response, "cannot write " + path_);
    throw StartOver(error.kind(), error.what());
  }

  AzureAccount& account_;
  std::string path_;
  std::string written_;
  std::atomic<bool>& can_rename_;
  bool finished_ = false;
};

class ShareStore : public Store {
 public:
  explicit ShareStore(std::shared_ptr<AzureAccount> account) : account_(std::move(account)) {}

  std::optional<Entry> stat(const std::string& path) override { return account_->stat(path); }

  void list(const std::string& folder, bool recursive, const std::function<void(Entry)>& visit) override {
    constexpr std::size_t kLongestPath = 2048;
    for (Strings pending{""}; !pending.empty();) {
      const auto prefix = pending.back();
      pending.pop_back();
      account_->list_pages(
          trim_trailing(folder.empty() ? prefix : folder + "/" + prefix, '/'), {{"restype", "directory"}},
          [&](const Value& page) {
            for (const auto& [kind, item] : page["Entries"].members()) {
              const auto& name = item["Name"].text();
              if (kind == "File") {
                if (!is_partial_name(name))
                  visit({prefix + name, static_cast<std::uint64_t>(item["Properties"]["Content-Length"].integer())});
              } else if (!recursive) {
                visit({.name = name, .is_folder = true});
              } else if (prefix.size() < kLongestPath) {
                pending.push_back(prefix + name + "/");
              }
            }
          });
    }
  }

  std::string read(const std::string& path, const std::string&, std::uint64_t offset, std::size_t size) override {
    return account_->read(path, offset, size, {});
  }

  [[nodiscard]] Layout layout(std::uint64_t) const override { return {.part_size = 4 * kMiB}; }

  std::unique_ptr<Upload> begin(const std::string& path, std::uint64_t size, const std::string&) override {
    const auto segments = split(path, "/");
    const auto unfit = [](const std::string& name) {
      return name.ends_with('.') || name.find_first_of("\"\\:|<>*?") != std::string::npos;
    };
    if (std::ranges::any_of(segments, unfit))
      throw usage_error("a share cannot hold the name " + path,
                        R"(a name there has none of "\:|<>*? and does not end in a dot)");
    make_folders_for(path);
    return std::make_unique<ShareUpload>(*account_, path, size, can_rename_);
  }

  void create() override { account_->send("PUT", "", {{"restype", "share"}}, {}, {}, {409}); }

  std::string signed_url(const std::string& path) override { return account_->signed_url(path); }

 private:
  void make_folders_for(const std::string& path) {
    const std::scoped_lock lock(mutex_);
    for (auto slash = path.find('/'); slash != std::string::npos; slash = path.find('/', slash + 1)) {
      const auto folder = path.substr(0, slash);
      if (folders_.contains(folder)) continue;
      account_->send("PUT", folder, {{"restype", "directory"}}, smb_headers("inherit", "none", "now"), {}, {409});
      folders_.insert(folder);
    }
  }

  std::shared_ptr<AzureAccount> account_;
  std::atomic<bool> can_rename_ = true;
  std::mutex mutex_;
  std::set<std::string> folders_;
};

}  // namespace

std::unique_ptr<Store> make_share_store(std::shared_ptr<AzureAccount> account) {
  return std::make_unique<ShareStore>(std::move(account));
}

}  // namespace train
