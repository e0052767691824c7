#include <fmt/format.h>

#include <algorithm>

#include "core/auth/signature_v4.hpp"
#include "core/base/digest.hpp"
#include "core/document/json.hpp"
#include "core/http/paging.hpp"
#include "core/http/url.hpp"
#include "core/os/environment.hpp"
#include "core/os/paths.hpp"
#include "core/os/random.hpp"
#include "core/os/real_clock.hpp"
#include "core/storage/stores.hpp"

namespace train {
namespace {

constexpr int kGoOn = 308;

Entry entry_of(const Value& object, std::string name) {
  return {std::move(name),
          static_cast<std::uint64_t>(object["size"].integer()),
          {from_base64(object["md5Hash"].text()).value_or("")},
          object["generation"].text()};
}

class GcsStore : public Store {
 public:
  GcsStore(HttpClient& http, GoogleLogin& login, Uri root) : http_(http), login_(login), root_(std::move(root)) {
    const auto emulator = environment_or("STORAGE_EMULATOR_HOST");
    origin_ = emulator.empty() ? google_endpoint("storage", "https://storage.googleapis.com")
                               : parse_url(with_scheme(emulator, "http")).origin();
    anonymous_ = emulator.empty() ? !login.has_source() : !login.is_explicit() && login.credentials().is_null();
  }

  // Also returns a failure with the status `allowed`.
  Response send(const Request& request, const std::string& path, int allowed = 0) {
    auto response = http_.send(request, anonymous_ ? nullptr : &login_);
    if (response.ok() || response.status == allowed) return response;
    throw google_error(
        response, fmt::format("cannot {} {}", request.method == "GET" ? "read" : "write", root_.child(path).text()));
  }

  std::optional<Entry> stat(const std::string& path) override {
    if (path.empty()) return std::nullopt;
    const auto response = send({.url = url_of(path)}, path, 404);
    return response.ok() ? std::optional(entry_of(response.json(), base_name(path))) : std::nullopt;
  }

  void list(const std::string& folder, bool recursive, const std::function<void(Entry)>& visit) override {
    const auto prefix = folder.empty() ? "" : folder + "/";
    StringMap query{{"prefix", prefix}};
    if (!recursive) query["delimiter"] = "/";
    const auto name_of = [&](const Value& name) {
      return name.text().substr(std::min(prefix.size(), name.text().size()));
    };
    PageGuard pages(root_.text());
    do {
      const auto page = send({.url = with_query(url_of(""), query)}, folder).json();
      for (const auto& inner : page["prefixes"].items())
        visit({.name = trim_trailing(name_of(inner), '/'), .is_folder = true});
      for (const auto& object : page["items"].items()) {
        if (!object["name"].text().ends_with('/')) visit(entry_of(object, name_of(object["name"])));
      }
      query["pageToken"] = pages.next(page["nextPageToken"].text());
    } while (!query["pageToken"].empty());
  }

  std::string read(const std::string& path, const std::string& version, std::uint64_t offset,
                   std::size_t size) override {
    StringMap query{{"alt", "media"}};
    if (!version.empty()) query["generation"] = version;
    // Without accept-encoding, an object that is stored compressed would come unpacked, at another size.
    return ranged_body(send({.url = with_query(url_of(path), query),
                             .headers = {{"range", byte_range(offset, size)}, {"accept-encoding", "gzip"}}},
                            path),
                       offset, size, root_.child(path).text());
  }

  [[nodiscard]] Layout layout(std::uint64_t) const override { return {.in_order = true}; }

  void write(const std::string& path, std::string_view bytes, const std::string& md5) override {
    const auto boundary = random_hex(32);
    const auto body = fmt::format(
                          "--{0}\r\nContent-Type: application/json\r\n\r\n{1}\r\n--{0}\r\nContent-Type: "
                          "application/octet-stream\r\n\r\n",
                          boundary, to_json(Map{{"name", path}, {"md5Hash", to_base64(md5)}}))
                          .append(bytes)
                          .append("\r\n--" + boundary + "--\r\n");
    send({"POST", upload_url("multipart", path), {{"content-type", "multipart/related; boundary=" + boundary}}, body},
         path);
  }

  std::unique_ptr<Upload> begin(const std::string& path, std::uint64_t size, const std::string& md5) override;

  std::string signed_url(const std::string& path) override {
    const auto file = login_.credentials();
    if (anonymous_) return url_of(path) + "?alt=media";
    if (file["type"].text() != "service_account") {
      throw Error(ErrorKind::rejected,
                  fmt::format("cannot sign a link to {}: that takes a service account's key", root_.child(path).text()),
                  "set GOOGLE_APPLICATION_CREDENTIALS to one, or have the replicas --mount the bucket");
    }
    const Signer signer{
        "Goog", "GOOG4-RSA-SHA256", file["client_email"].text(), "auto/storage/goog4_request",
        [&](const std::string&, const std::string& text) { return sign_rs256(file["private_key"].text(), text); }};
    return signed_link(fmt::format("{}/{}/{}", origin_, root_.container, url_encode(path, "/")), {}, signer,
                       real_clock().now());
  }

 private:
  [[nodiscard]] std::string url_of(const std::string& path) const {
    return fmt::format("{}/storage/v1/b/{}/o{}{}", origin_, root_.container, path.empty() ? "" : "/", url_encode(path));
  }

  [[nodiscard]] std::string upload_url(const char* type, const std::string& path) const {
    return with_query(fmt::format("{}/upload/storage/v1/b/{}/o", origin_, root_.container),
                      {{"uploadType", type}, {"name", path}});
  }

  HttpClient& http_;
  GoogleLogin& login_;
  Uri root_;
  std::string origin_;
  bool anonymous_ = false;
};

// The last byte completes the object, so the last part waits for `finish` and its checksum.
class GcsUpload : public Upload {
 public:
  GcsUpload(GcsStore& store, std::string path, std::string session, std::uint64_t size)
      : store_(store), path_(std::move(path)), session_(std::move(session)), size_(size) {}

  void put(std::size_t, std::uint64_t offset, std::string_view bytes) override {
    if (offset + bytes.size() == size_) {
      last_ = bytes;
    } else {
      send(offset, bytes, {});
    }
  }

  void finish(const std::string& md5) override {
    const auto stored =
        entry_of(send(size_ - last_.size(), last_, {{"x-goog-hash", "md5=" + to_base64(md5)}}).json(), path_)
            .checksum.digest;
    if (!stored.empty() && stored != md5)
      throw Error(ErrorKind::rejected, path_ + " was damaged on its way: its checksum differs", "try again");
  }

 private:
  // The service may keep less than it was sent, and says how much it has.
  Response send(std::uint64_t offset, std::string_view bytes, StringMap headers) {
    const auto end = offset + bytes.size();
    for (int round = 0; round < 40; ++round) {
      headers["content-range"] = fmt::format("bytes {}-{}/{}", end - bytes.size(), end - 1, size_);
      auto response = store_.send({"PUT", session_, headers, bytes}, path_, kGoOn);
      const auto kept =
          static_cast<std::uint64_t>(to_integer(split(lookup(response.headers, "range"), "-").back()).value_or(-1) + 1);
      if (response.ok() || (kept >= end && end < size_)) return response;
      if (kept < end - bytes.size() || kept >= end) break;
      bytes.remove_prefix(kept - (end - bytes.size()));
    }
    throw Error(ErrorKind::unavailable, "the upload of " + path_ + " makes no progress", "try again");
  }

  GcsStore& store_;
  std::string path_;
  std::string session_;
  std::uint64_t size_;
  std::string last_;
};

std::unique_ptr<Upload> GcsStore::begin(const std::string& path, std::uint64_t size, const std::string&) {
  const auto body = to_json(Map{{"name", path}});
  const auto response = send({"POST",
                              upload_url("resumable", path),
                              {{"content-type", "application/json"}, {"x-upload-content-length", std::to_string(size)}},
                              body},
                             path);
  const auto session = lookup(response.headers, "location");
  require_same_origin(session, origin_);
  return std::make_unique<GcsUpload>(*this, path, session, size);
}

}  // namespace

std::unique_ptr<Store> make_gcs_store(HttpClient& http, GoogleLogin& login, const Uri& root) {
  return std::make_unique<GcsStore>(http, login, root);
}

}  // namespace train
