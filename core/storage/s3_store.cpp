// Amazon S3 and compatible services: https://docs.aws.amazon.com/AmazonS3/latest/API/Welcome.html

#include <fmt/format.h>

#include <utility>

#include "core/base/digest.hpp"
#include "core/base/percent.hpp"
#include "core/base/text.hpp"
#include "core/document/xml.hpp"
#include "core/http/byte_range.hpp"
#include "core/http/paging.hpp"
#include "core/os/paths.hpp"
#include "core/storage/s3_bucket.hpp"
#include "core/storage/stores.hpp"
#include "core/storage/xml_bodies.hpp"

namespace train {
namespace {

// Holds the MD5 of the whole object. The name is rclone's, so that each tool can check the other's files.
constexpr const char* kMd5Header = "x-amz-meta-md5chksum";

// An ETag is "MD5" for an object that was sent whole, and "MD5-PARTS" for a multipart upload. The MD5 of the
// second form is that of the parts' MD5s.
struct Etag {
  // Raw bytes. Empty if it is not hex.
  std::string digest;
  bool is_multipart = false;
  std::string parts;
};

Etag parse_etag(const std::string& quoted) {
  const auto text = replace_all(quoted, "\"", "");
  const auto [hex, parts] = cut(text, "-");
  return {.digest = from_hex(hex).value_or(""), .is_multipart = contains(text, "-"), .parts = parts};
}

// The ETag of an object that is encrypted with a KMS key or the customer's own is not a checksum.
bool etag_is_opaque(const Response& response) {
  return contains(lookup(response.headers, "x-amz-server-side-encryption"), "kms") ||
         response.headers.contains("x-amz-server-side-encryption-customer-algorithm");
}

// One page of https://docs.aws.amazon.com/AmazonS3/latest/API/API_ListObjectsV2.html
void visit_s3_page(const Value& page, const std::string& prefix, const std::function<void(Entry)>& visit) {
  // A compatible service may ignore the request for encoded names.
  const bool is_encoded = page["EncodingType"].text() == "url";
  const auto name_of = [&](const Value& key) {
    const auto full_name = is_encoded ? url_decode(replace_all(key.text(), "+", " ")) : key.text();
    return name_after_prefix(full_name, prefix);
  };

  for (const auto* folder : children_named(page, "CommonPrefixes")) {
    visit({.name = trim_trailing(name_of((*folder)["Prefix"]), '/'), .is_folder = true});
  }
  for (const auto* element : children_named(page, "Contents")) {
    const auto& object = *element;
    const auto name = name_of(object["Key"]);

    // A multipart ETag is of no use without the part size, which only `stat` finds out.
    const auto etag = parse_etag(object["ETag"].text());
    visit({.name = name,
           .size = static_cast<std::uint64_t>(object["Size"].integer()),
           .checksum = {.digest = etag.is_multipart ? "" : etag.digest},
           .version = object["ETag"].text()});
  }
}

class S3Upload : public Upload {
 public:
  S3Upload(S3Bucket& bucket, std::string path, std::size_t parts, const std::string& md5)
      : bucket_(bucket), path_(std::move(path)), etags_(parts) {
    StringMap headers;
    if (!md5.empty()) headers[kMd5Header] = to_base64(md5);
    const auto response =
        bucket_.send({.method = "POST", .path = path_, .query = {{"uploads", ""}}, .headers = headers});
    upload_id_ = parse_xml(response.body)["UploadId"].text();
  }

  // S3 keeps the parts of an unfinished upload, and charges for them.
  ~S3Upload() override {
    if (upload_id_.empty()) return;
    try_to_clean_up([&] { bucket_.send({.method = "DELETE", .path = path_, .query = {{"uploadId", upload_id_}}}); });
  }

  void put(std::size_t index, std::uint64_t, std::string_view bytes) override {
    const auto response = bucket_.send({.method = "PUT",
                                        .path = path_,
                                        .query = {{"partNumber", std::to_string(index + 1)}, {"uploadId", upload_id_}},
                                        .headers = {{"content-md5", to_base64(md5(bytes))}},
                                        .body = bytes});
    etags_.at(index) = lookup(response.headers, "etag");
  }

  void finish(const std::string&) override {
    const auto body = s3_part_list_xml(etags_);
    const auto response = bucket_.send({.method = "POST",
                                        .path = path_,
                                        .query = {{"uploadId", upload_id_}},
                                        .body = body,
                                        .allowed_statuses = {404}});

    // A retry gets a 404 if an earlier attempt finished the upload and its reply was lost.
    const bool finished_earlier = !response.ok() && object_has_our_parts();
    if (!response.ok() && !finished_earlier) {
      throw reply_error(response, "cannot finish " + path_, parse_xml(response.body)["Message"].text());
    }
    upload_id_.clear();
  }

 private:
  bool object_has_our_parts() {
    Hasher expected(Hasher::Algorithm::md5);
    for (const auto& etag : etags_) expected.add(parse_etag(etag).digest);

    const auto object = bucket_.send({.method = "HEAD", .path = path_, .allowed_statuses = {403, 404}});
    return object.ok() && parse_etag(lookup(object.headers, "etag")).digest == expected.finish();
  }

  S3Bucket& bucket_;
  std::string path_;
  Strings etags_;
  // Empty once the upload has finished.
  std::string upload_id_;
};

class S3Store : public Store {
 public:
  S3Store(HttpClient& http, AwsLogin& login, Uri root) : bucket_(http, login, std::move(root)) {}

  std::optional<Entry> stat(const std::string& path) override {
    if (path.empty()) return std::nullopt;

    const auto response = bucket_.send({.method = "HEAD", .path = path, .allowed_statuses = {404}});
    if (!response.ok()) return std::nullopt;
    return Entry{.name = base_name(path),
                 .size = content_length(response),
                 .checksum = find_checksum(path, response),
                 .version = lookup(response.headers, "etag")};
  }

  void list(const std::string& folder, bool recursive, const std::function<void(Entry)>& visit) override {
    const auto bucket_name = bucket_.root().text();
    const auto prefix = folder_prefix(folder);
    StringMap query{{"list-type", "2"}, {"prefix", prefix}, {"encoding-type", "url"}};
    if (!recursive) query["delimiter"] = "/";

    PageGuard pages(bucket_name);
    while (true) {
      const auto page = parse_xml(bucket_.send({.query = query}).body);
      if (!page.is_map())
        throw Error(ErrorKind::unavailable, fmt::format("the listing of {} cannot be read", bucket_name));
      visit_s3_page(page, prefix, visit);

      const auto& next_token = page["NextContinuationToken"].text();
      if (page["IsTruncated"].text() != "true" || next_token.empty()) return;
      query["continuation-token"] = pages.next(next_token);
    }
  }

  std::string read(const std::string& path, const std::string& version, std::uint64_t offset,
                   std::size_t size) override {
    StringMap headers{{"range", byte_range(offset, size)}};
    if (!version.empty()) headers["if-match"] = version;
    auto response =
        bucket_.send({.path = path, .headers = headers, .allowed_statuses = statuses_of_a_changed_file(version)});

    const auto name = bucket_.root().child(path).text();
    check_version(response, "etag", version, name);
    return ranged_body(std::move(response), offset, size, name);
  }

  void check_path(const std::string& path) const override { check_object_name_length(path.size(), "bytes"); }

  [[nodiscard]] Layout layout(std::uint64_t size) const override {
    constexpr std::uint64_t kMaxParts = 10'000;
    return {.part_size = part_size_for(size, kMaxParts), .needs_md5 = false};
  }

  void write(const std::string& path, std::string_view bytes, const std::string& md5) override {
    bucket_.send({.method = "PUT",
                  .path = path,
                  .headers = {{"content-md5", to_base64(md5)}, {kMd5Header, to_base64(md5)}},
                  .body = bytes});
  }

  std::unique_ptr<Upload> begin(const std::string& path, std::uint64_t size, const std::string& md5) override {
    return std::make_unique<S3Upload>(bucket_, path, part_count(size, layout(size).part_size), md5);
  }

  std::string presigned_url(const std::string& path) override { return bucket_.presigned_url(path); }

  Grantor* grantor() override { return &bucket_; }

 private:
  // `object` is the reply to a HEAD request for it.
  Checksum find_checksum(const std::string& path, const Response& object) {
    const auto stored_md5 = from_base64(lookup(object.headers, kMd5Header)).value_or("");
    if (!stored_md5.empty()) return {.digest = stored_md5};
    if (etag_is_opaque(object)) return {};

    const auto etag = parse_etag(lookup(object.headers, "etag"));
    if (!etag.is_multipart) return {.digest = etag.digest};

    // The ETag can be reproduced only if the parts are all as large as the first, which their number must bear out.
    const auto first_part =
        bucket_.send({.method = "HEAD", .path = path, .query = {{"partNumber", "1"}}, .allowed_statuses = {400}});
    const auto part_size = content_length(first_part);
    if (part_size == 0) return {};
    const auto expected_parts = (content_length(object) + part_size - 1) / part_size;
    if (std::to_string(expected_parts) != etag.parts) return {};
    return {.digest = etag.digest, .part_size = part_size};
  }

  S3Bucket bucket_;
};

}  // namespace

std::unique_ptr<Store> make_s3_store(HttpClient& http, AwsLogin& login, const Uri& root) {
  return std::make_unique<S3Store>(http, login, root);
}

}  // namespace train
