// Google Cloud Storage, through its JSON API: https://cloud.google.com/storage/docs/json_api

#include <fmt/format.h>

#include <utility>

#include "core/auth/google_api.hpp"
#include "core/auth/signature_v4.hpp"
#include "core/base/digest.hpp"
#include "core/base/text.hpp"
#include "core/document/json.hpp"
#include "core/http/byte_range.hpp"
#include "core/http/paging.hpp"
#include "core/http/url.hpp"
#include "core/os/environment.hpp"
#include "core/os/paths.hpp"
#include "core/os/random.hpp"
#include "core/storage/store_request.hpp"
#include "core/storage/stores.hpp"
#include "core/storage/v4_grants.hpp"

namespace train {
namespace {

// The answer to each part of a resumable upload but the last.
constexpr int kResumeIncomplete = 308;

std::string md5_of_object(const Value& object) { return from_base64(object["md5Hash"].text()).value_or(""); }

Entry entry_of_object(const Value& object, std::string name) {
  return {.name = std::move(name),
          .size = static_cast<std::uint64_t>(object["size"].integer()),
          .checksum = {.digest = md5_of_object(object)},
          .version = object["generation"].text()};
}

// The object's metadata, then its content, as multipart/related (RFC 2387).
std::string metadata_and_content(const Value& metadata, std::string_view content, const std::string& boundary) {
  auto body = fmt::format("--{}\r\nContent-Type: application/json\r\n\r\n{}\r\n", boundary, to_json(metadata));
  body += fmt::format("--{}\r\nContent-Type: application/octet-stream\r\n\r\n", boundary);
  body += content;
  body += fmt::format("\r\n--{}--\r\n", boundary);
  return body;
}

// How much of an upload the service has stored. It says "Range: bytes=0-LAST", or nothing before the first byte.
std::uint64_t bytes_stored(const Response& response) {
  const auto last_byte = to_integer(split(lookup(response.headers, "range"), "-").back());
  return last_byte ? static_cast<std::uint64_t>(*last_byte) + 1 : 0;
}

// Requests to one bucket.
class GcsBucket : public Grantor {
 public:
  GcsBucket(HttpClient& http, GoogleLogin& login, Uri root) : http_(http), login_(login), root_(std::move(root)) {
    const auto emulator = environment_or("STORAGE_EMULATOR_HOST");
    if (emulator.empty()) {
      origin_ = login.endpoint("storage", "https://storage.googleapis.com");
      is_anonymous_ = !login.has_source();
    } else {
      // An emulator needs no token, so gcloud is not asked for one.
      origin_ = parse_url(with_scheme(emulator, "http")).origin();
      is_anonymous_ = !login.is_explicit() && login.credentials().is_null();
    }
  }

  // Throws for a failure other than `allowed_status`. `path` is for the message.
  Response send(const Request& request, const std::string& path, std::optional<int> allowed_status = std::nullopt) {
    auto response = http_.send(request, is_anonymous_ ? nullptr : &login_);
    if (response.ok() || response.status == allowed_status) return response;

    const char* verb = request.method == "GET" ? "read" : "write";
    throw google_error(response, fmt::format("cannot {} {}", verb, name_of(path)));
  }

  std::string presigned_url(const std::string& path) {
    if (is_anonymous_) return object_url(path) + "?alt=media";

    const auto bucket = signed_bucket("create a presigned URL for " + name_of(path));
    return presign_url(bucket.url + "/" + url_encode(path, "/"), {}, bucket.signer, http_.clock().now());
  }

  void check_can_grant_writing() override { signed_bucket("sign for Cloud Storage"); }

  WriteGrant grant_writing(const std::string& folder, const std::string& subfolder) override {
    return grant_v4_writing(signed_bucket("sign for Cloud Storage"), folder, subfolder, http_.clock().now());
  }

  ReadGrant grant_reading(const std::string& folder, const Strings& names) override {
    if (is_anonymous_) return grant_public_reading(xml_api_url(), folder, http_.clock().now());
    return grant_v4_reading(signed_bucket("sign for Cloud Storage"), folder, names, http_.clock().now());
  }

  [[nodiscard]] const std::string& origin() const { return origin_; }
  [[nodiscard]] std::string name_of(const std::string& path) const { return root_.child(path).text(); }

  [[nodiscard]] std::string list_url() const { return fmt::format("{}/storage/v1/b/{}/o", origin_, root_.container); }

  // The whole name is one segment, so its slashes are encoded too.
  [[nodiscard]] std::string object_url(const std::string& path) const { return list_url() + "/" + url_encode(path); }

  [[nodiscard]] std::string upload_url(const std::string& path, const char* upload_type) const {
    return with_query(fmt::format("{}/upload/storage/v1/b/{}/o", origin_, root_.container),
                      {{"uploadType", upload_type}, {"name", path}});
  }

 private:
  // Only the XML API takes signatures.
  [[nodiscard]] std::string xml_api_url() const { return origin_ + "/" + root_.container; }

  // `action` is for the message.
  SignedBucket signed_bucket(const std::string& action) {
    const auto file = login_.credentials();
    if (file["type"].text() != "service_account") {
      throw Error(ErrorKind::rejected, fmt::format("cannot {}: that requires a service account key", action),
                  "set GOOGLE_APPLICATION_CREDENTIALS to one, or have the replicas --mount the bucket");
    }
    constexpr std::int64_t kMaxObjectBytes = 5120 * kGiB;
    return {.name = root_.container,
            .url = xml_api_url(),
            .signer = gcs_signer(file["client_email"].text(), file["private_key"].text()),
            .max_post_bytes = kMaxObjectBytes};
  }

  HttpClient& http_;
  GoogleLogin& login_;
  Uri root_;
  std::string origin_;
  bool is_anonymous_ = false;
};

// https://cloud.google.com/storage/docs/performing-resumable-uploads
class GcsUpload : public Upload {
 public:
  GcsUpload(GcsBucket& bucket, std::string path, std::uint64_t size)
      : bucket_(bucket), path_(std::move(path)), size_(size) {
    const auto metadata = to_json(Map{{"name", path_}});
    const Request request{
        .method = "POST",
        .url = bucket_.upload_url(path_, "resumable"),
        .headers = {{"content-type", "application/json"}, {"x-upload-content-length", std::to_string(size)}},
        .body = metadata};
    session_url_ = lookup(bucket_.send(request, path_).headers, "location");
    require_same_origin(session_url_, bucket_.origin());
  }

  void put(std::size_t, std::uint64_t offset, std::string_view bytes) override {
    // The last byte completes the object, so the last part waits for `finish` and its checksum.
    const bool is_last = offset + bytes.size() == size_;
    if (is_last) {
      last_part_ = bytes;
    } else {
      send_part(offset, bytes, {});
    }
  }

  void finish(const std::string& md5) override {
    const auto response = send_part(size_ - last_part_.size(), last_part_, {{"x-goog-hash", "md5=" + to_base64(md5)}});
    const auto stored_md5 = md5_of_object(response.json());
    if (!stored_md5.empty() && stored_md5 != md5) {
      throw Error(ErrorKind::rejected, path_ + " was corrupted during the upload: its checksum differs", "try again");
    }
  }

 private:
  // The service may store less than it was sent. The rest is then sent again.
  Response send_part(std::uint64_t offset, std::string_view bytes, StringMap headers) {
    constexpr int kMaxRequests = 40;
    const auto end = offset + bytes.size();
    const bool is_last = end >= size_;

    auto start = offset;
    for (int count = 0; count < kMaxRequests; ++count) {
      headers["content-range"] = fmt::format("bytes {}-{}/{}", start, end - 1, size_);
      const Request request{
          .method = "PUT", .url = session_url_, .headers = headers, .body = bytes.substr(start - offset)};
      auto response = bucket_.send(request, path_, kResumeIncomplete);
      if (response.ok()) return response;

      const auto stored = bytes_stored(response);
      if (stored >= end && !is_last) return response;
      const bool can_resume = stored >= start && stored < end;
      if (!can_resume) break;
      start = stored;
    }
    throw Error(ErrorKind::unavailable, "the upload of " + path_ + " makes no progress", "try again");
  }

  GcsBucket& bucket_;
  std::string path_;
  std::uint64_t size_;
  std::string session_url_;
  std::string last_part_;
};

class GcsStore : public Store {
 public:
  GcsStore(HttpClient& http, GoogleLogin& login, Uri root) : bucket_(http, login, std::move(root)) {}

  std::optional<Entry> stat(const std::string& path) override {
    if (path.empty()) return std::nullopt;

    const auto response = bucket_.send({.url = bucket_.object_url(path)}, path, 404);
    if (!response.ok()) return std::nullopt;
    return entry_of_object(response.json(), base_name(path));
  }

  void list(const std::string& folder, bool recursive, const std::function<void(Entry)>& visit) override {
    const auto prefix = folder_prefix(folder);
    StringMap query{{"prefix", prefix}};
    if (!recursive) query["delimiter"] = "/";

    PageGuard pages(bucket_.name_of(""));
    while (true) {
      const auto page = bucket_.send({.url = with_query(bucket_.list_url(), query)}, folder).json();
      for (const auto& subfolder : page["prefixes"].items()) {
        visit({.name = trim_trailing(name_after_prefix(subfolder.text(), prefix), '/'), .is_folder = true});
      }
      for (const auto& object : page["items"].items()) {
        visit(entry_of_object(object, name_after_prefix(object["name"].text(), prefix)));
      }

      const auto& next_token = page["nextPageToken"].text();
      if (next_token.empty()) return;
      query["pageToken"] = pages.next(next_token);
    }
  }

  std::string read(const std::string& path, const std::string& version, std::uint64_t offset,
                   std::size_t size) override {
    StringMap query{{"alt", "media"}};
    if (!version.empty()) query["generation"] = version;

    // Without accept-encoding, an object that is stored compressed would come unpacked, at another size.
    const Request request{.url = with_query(bucket_.object_url(path), query),
                          .headers = {{"range", byte_range(offset, size)}, {"accept-encoding", "gzip"}}};
    // A generation that has been replaced is not found.
    auto response = bucket_.send(request, path, version.empty() ? std::nullopt : std::optional(404));
    check_version(response, "x-goog-generation", version, bucket_.name_of(path));
    return ranged_body(std::move(response), offset, size, bucket_.name_of(path));
  }

  void check_path(const std::string& path) const override {
    check_object_name_length(path.size(), "bytes");
    if (path.find_first_of("\r\n") != std::string::npos) {
      throw Error(ErrorKind::rejected, "a name in Cloud Storage cannot contain a line break");
    }
  }

  [[nodiscard]] Layout layout(std::uint64_t) const override { return {.in_order = true}; }

  void write(const std::string& path, std::string_view bytes, const std::string& md5) override {
    const auto boundary = random_hex(32);
    const auto body = metadata_and_content(Map{{"name", path}, {"md5Hash", to_base64(md5)}}, bytes, boundary);
    bucket_.send({.method = "POST",
                  .url = bucket_.upload_url(path, "multipart"),
                  .headers = {{"content-type", "multipart/related; boundary=" + boundary}},
                  .body = body},
                 path);
  }

  std::unique_ptr<Upload> begin(const std::string& path, std::uint64_t size, const std::string&) override {
    return std::make_unique<GcsUpload>(bucket_, path, size);
  }

  std::string presigned_url(const std::string& path) override { return bucket_.presigned_url(path); }

  Grantor* grantor() override { return &bucket_; }

 private:
  GcsBucket bucket_;
};

}  // namespace

std::unique_ptr<Store> make_gcs_store(HttpClient& http, GoogleLogin& login, const Uri& root) {
  return std::make_unique<GcsStore>(http, login, root);
}

}  // namespace train
