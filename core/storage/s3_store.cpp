#include <fmt/format.h>

#include <algorithm>

#include "core/auth/signature_v4.hpp"
#include "core/base/digest.hpp"
#include "core/document/xml.hpp"
#include "core/http/paging.hpp"
#include "core/http/url.hpp"
#include "core/os/environment.hpp"
#include "core/os/files.hpp"
#include "core/os/paths.hpp"
#include "core/os/real_clock.hpp"
#include "core/storage/stores.hpp"

namespace train {
namespace {

// rclone's name for it, so that each tool can check the other's files.
constexpr const char* kMd5Header = "x-amz-meta-md5chksum";

std::string digest_in(const std::string& etag) {
  return from_hex(split(replace_all(etag, "\"", ""), "-")[0]).value_or("");
}

class S3Store : public Store, public Authorizer {
 public:
  S3Store(HttpClient& http, AwsLogin& login, Uri root)
      : http_(http), login_(login), root_(std::move(root)), endpoint_(login.endpoint("s3")), region_(login.region()) {
    if (const auto bundle = environment_or("AWS_CA_BUNDLE"); !bundle.empty())
      connection_.ca = read_file(bundle, ErrorKind::usage);
  }

  void authorize(Request& request) override {
    if (const auto keys = login_.keys(); !keys.id.empty()) sign_s3_request(request, keys, region(), real_clock().now());
  }

  // Also returns a failure with the status `allowed`.
  Response send(const char* method, const std::string& path, const StringMap& query, const StringMap& headers = {},
                std::string_view body = {}, int allowed = 0) {
    for (int round = 0;; ++round) {
      auto response = http_.send({method, with_query(url_of(path), query), headers, body, connection_}, this);
      if (response.ok() || response.status == allowed) return response;
      const auto error = parse_xml(response.body);
      const bool expired = contains(error["Code"].text(), "Token") || (response.body.empty() && response.status == 400);
      if (round < 2 && (move_to(response, error) || (expired && login_.renew()))) continue;
      const bool anonymous = login_.keys().id.empty();
      throw reply_error(
          response,
          fmt::format("cannot {} {}",
                      method == std::string_view("PUT") || method == std::string_view("POST") ? "write" : "read",
                      root_.child(path).text()),
          error["Code"].empty() ? "" : error["Code"].text() + ": " + error["Message"].text(),
          response.status != 403 ? ""
          : anonymous ? "no AWS credentials were found; set AWS_ACCESS_KEY_ID and AWS_SECRET_ACCESS_KEY, or AWS_PROFILE"
                      : "check the AWS credentials and their rights");
    }
  }

  std::optional<Entry> stat(const std::string& path) override {
    if (path.empty()) return std::nullopt;
    const auto response = send("HEAD", path, {}, {}, {}, 404);
    if (!response.ok()) return std::nullopt;
    const auto size_in = [](const Response& reply) {
      return static_cast<std::uint64_t>(to_integer(lookup(reply.headers, "content-length")).value_or(0));
    };
    const auto etag = lookup(response.headers, "etag");
    Entry entry{
        base_name(path), size_in(response), {from_base64(lookup(response.headers, kMd5Header)).value_or("")}, etag};
    // With a key of the customer's, an ETag is no checksum.
    const bool opaque = contains(lookup(response.headers, "x-amz-server-side-encryption"), "kms") ||
                        response.headers.contains("x-amz-server-side-encryption-customer-algorithm");
    if (!entry.checksum.digest.empty() || opaque) return entry;
    const auto parts = split_once(replace_all(etag, "\"", ""), "-");
    const auto part_size = parts ? size_in(send("HEAD", path, {{"partNumber", "1"}}, {}, {}, 400)) : 0;
    if (!parts || (part_size > 0 && std::to_string((entry.size + part_size - 1) / part_size) == parts->second))
      entry.checksum = {digest_in(etag), part_size};
    return entry;
  }

  void list(const std::string& folder, bool recursive, const std::function<void(Entry)>& visit) override {
    const auto prefix = folder.empty() ? "" : folder + "/";
    StringMap query{{"list-type", "2"}, {"prefix", prefix}, {"encoding-type", "url"}};
    if (!recursive) query["delimiter"] = "/";
    PageGuard pages(root_.text());
    do {
      const auto page = parse_xml(send("GET", "", query).body);
      if (!page.is_map())
        throw Error(ErrorKind::unavailable, fmt::format("the listing of {} cannot be read", root_.text()));
      const auto name_of = [&](const Value& key) {
        const auto name =
            page["EncodingType"].text() == "url" ? url_decode(replace_all(key.text(), "+", " ")) : key.text();
        return name.substr(std::min(prefix.size(), name.size()));
      };
      for (const auto* common : children_named(page, "CommonPrefixes"))
        visit({.name = trim_trailing(name_of((*common)["Prefix"]), '/'), .is_folder = true});
      for (const auto* object : children_named(page, "Contents")) {
        const auto name = name_of((*object)["Key"]);
        const auto& etag = (*object)["ETag"].text();
        if (!name.empty() && !name.ends_with('/'))
          visit({name,
                 static_cast<std::uint64_t>((*object)["Size"].integer()),
                 {contains(etag, "-") ? "" : digest_in(etag)},
                 etag});
      }
      query["continuation-token"] =
          pages.next(page["IsTruncated"].text() == "true" ? page["NextContinuationToken"].text() : "");
    } while (!query["continuation-token"].empty());
  }

  std::string read(const std::string& path, const std::string& version, std::uint64_t offset,
                   std::size_t size) override {
    StringMap headers{{"range", byte_range(offset, size)}};
    if (!version.empty()) headers["if-match"] = version;
    return ranged_body(send("GET", path, {}, headers), offset, size, root_.child(path).text());
  }

  [[nodiscard]] Layout layout(std::uint64_t size) const override {
    return {.part_size = part_size_for(size, 10'000), .needs_md5 = false};
  }

  void write(const std::string& path, std::string_view bytes, const std::string& md5) override {
    send("PUT", path, {}, {{"content-md5", to_base64(md5)}, {kMd5Header, to_base64(md5)}}, bytes);
  }

  std::unique_ptr<Upload> begin(const std::string& path, std::uint64_t size, const std::string& md5) override;

  std::string signed_url(const std::string& path) override {
    const auto keys = login_.keys();
    if (keys.id.empty()) return url_of(path);
    return signed_link(url_of(path),
                       keys.session.empty() ? StringMap() : StringMap{{"X-Amz-Security-Token", keys.session}},
                       s3_signer(keys, region()), real_clock().now());
  }

 private:
  std::string region() {
    const std::scoped_lock lock(mutex_);
    return region_;
  }

  // A bucket in another region says which.
  bool move_to(const Response& response, const Value& error) {
    const auto named =
        error["Region"].empty() ? lookup(response.headers, "x-amz-bucket-region") : error["Region"].text();
    if (named.empty() || !only_alnum_or(named, "-") || (response.status != 301 && response.status != 400)) return false;
    const std::scoped_lock lock(mutex_);
    region_ = named;
    return true;
  }

  std::string url_of(const std::string& path) {
    const auto key = url_encode(path, "/");
    const auto& bucket = root_.container;
    // No certificate covers a bucket with a dot as a host name.
    if (endpoint_.empty() && !contains(bucket, "."))
      return fmt::format("https://{}.s3.{}.amazonaws.com/{}", bucket, region(), key);
    return fmt::format("{}/{}{}{}",
                       endpoint_.empty() ? fmt::format("https://s3.{}.amazonaws.com", region()) : endpoint_, bucket,
                       key.empty() ? "" : "/", key);
  }

  HttpClient& http_;
  AwsLogin& login_;
  Uri root_;
  std::string endpoint_;
  Connection connection_;
  std::mutex mutex_;
  std::string region_;
};

class S3Upload : public Upload {
 public:
  S3Upload(S3Store& store, std::string path, std::size_t parts, const std::string& md5)
      : store_(store), path_(std::move(path)), etags_(parts) {
    const auto headers = md5.empty() ? StringMap() : StringMap{{kMd5Header, to_base64(md5)}};
    id_ = parse_xml(store_.send("POST", path_, {{"uploads", ""}}, headers).body)["UploadId"].text();
  }

  ~S3Upload() override {
    if (!id_.empty()) try_to_clean_up([&] { store_.send("DELETE", path_, {{"uploadId", id_}}); });
  }

  void put(std::size_t index, std::uint64_t, std::string_view bytes) override {
    const auto response = store_.send("PUT", path_, {{"partNumber", std::to_string(index + 1)}, {"uploadId", id_}},
                                      {{"content-md5", to_base64(md5(bytes))}}, bytes);
    etags_.at(index) = lookup(response.headers, "etag");
  }

  void finish(const std::string&) override {
    std::string body = "<CompleteMultipartUpload>";
    Hasher expected(Hasher::Algorithm::md5);
    for (std::size_t index = 0; index < etags_.size(); ++index) {
      body +=
          fmt::format("<Part><PartNumber>{}</PartNumber><ETag>{}</ETag></Part>", index + 1, xml_escape(etags_[index]));
      expected.add(digest_in(etags_[index]));
    }
    auto response = store_.send("POST", path_, {{"uploadId", id_}}, {}, body + "</CompleteMultipartUpload>", 404);
    // The upload is gone also when an earlier try finished it and its reply was lost. And a 200 may hold an error.
    const auto done = response.ok() ? std::nullopt : store_.stat(path_);
    const auto reply = parse_xml(response.body);
    if (reply.has("Code") && !(done && digest_in(done->version) == expected.finish()))
      throw reply_error(response, "cannot finish " + path_, reply["Message"].text());
    id_.clear();
  }

 private:
  S3Store& store_;
  std::string path_;
  Strings etags_;
  std::string id_;
};

std::unique_ptr<Upload> S3Store::begin(const std::string& path, std::uint64_t size, const std::string& md5) {
  return std::make_unique<S3Upload>(*this, path, (size - 1) / layout(size).part_size + 1, md5);
}

}  // namespace

std::unique_ptr<Store> make_s3_store(HttpClient& http, AwsLogin& login, const Uri& root) {
  return std::make_unique<S3Store>(http, login, root);
}

}  // namespace train
