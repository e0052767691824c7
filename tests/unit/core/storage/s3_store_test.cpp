#include "unit/core/storage/store_fixture.hpp"

namespace train {
namespace {

struct S3Fixture : StoreFixture {
  S3Fixture() { set_variables({{"AWS_ACCESS_KEY_ID", "id"}, {"AWS_SECRET_ACCESS_KEY", "labsecret123"}}); }

  Store& store() { return open("s3://bkt"); }

  void reply_with_error(int status, const std::string& code, const std::string& more = "") {
    transport.reply(
        {.status = status, .body = "<Error><Code>" + code + "</Code><Message>No.</Message>" + more + "</Error>"});
  }

  // Two parts, which have both been sent.
  std::unique_ptr<Upload> upload_two_parts() {
    transport.reply({.status = 200, .body = "<R><UploadId>u1</UploadId></R>"});
    transport.reply({.status = 200, .headers = {{"etag", "\"bb\""}}});
    transport.reply({.status = 200, .headers = {{"etag", "\"aa\""}}});
    auto upload = store().begin("a", 9 * kMiB, md5("hello"));
    upload->put(1, 8 * kMiB, "lo");
    upload->put(0, 0, "hel");
    return upload;
  }

  std::string url = "https://bkt.s3.us-east-1.amazonaws.com/";
};

}  // namespace

TEST_CASE_METHOD(S3Fixture, "a bucket is in the host name, unless it has a dot or the endpoint is not Amazon's") {
  accept_all_requests();

  store().stat("a b+c");
  open("s3://my.bkt").stat("a");
  set_variables({{"AWS_ENDPOINT_URL", "http://minio.test:9000"}});
  open("s3://other").stat("a");

  CHECK(request_lines() == Strings{"HEAD " + url + "a%20b%2Bc", "HEAD https://s3.us-east-1.amazonaws.com/my.bkt/a",
                                   "HEAD http://minio.test:9000/other/a"});
  CHECK(sent(0).headers.at("x-amz-date") == "20260101T000000Z");
}

TEST_CASE_METHOD(S3Fixture, "a bucket in another region is followed there") {
  reply_with_error(400, "AuthorizationHeaderMalformed", "<Region>eu-west-1</Region>");
  transport.reply({.status = 301, .headers = {{"x-amz-bucket-region", "eu-west-2"}}});
  accept_all_requests();

  store().stat("a");
  store().stat("b");

  CHECK(sent(1).url == "https://bkt.s3.eu-west-1.amazonaws.com/a");
  CHECK(sent(3).url == "https://bkt.s3.eu-west-2.amazonaws.com/b");
  CHECK(contains(sent(3).headers.at("authorization"), "/eu-west-2/s3/"));
}

TEST_CASE_METHOD(S3Fixture, "a region that is not a plain name is not followed") {
  transport.reply({.status = 301, .headers = {{"x-amz-bucket-region", "other.test/"}}});

  CHECK(refusal([&] { store().stat("a"); }) ==
        "cannot read s3://bkt/a: a redirect, which train does not follow (HTTP 301)");
}

TEST_CASE_METHOD(S3Fixture, "temporary keys that S3 calls expired are renewed twice at most") {
  set_variables({{"AWS_ACCESS_KEY_ID", ""}});
  sandbox.write(".aws/config", "[default]\ncredential_process = vault keys\n");
  install_tool("vault", R"({"AccessKeyId": "id", "SecretAccessKey": "s", "Expiration": "2026-01-02T00:00:00Z"})");
  for (int attempt = 0; attempt < 3; ++attempt) reply_with_error(400, "ExpiredToken");

  CHECK(refusal([&] { store().read("a", "", 0, 1); }) == "cannot read s3://bkt/a: ExpiredToken: No. (HTTP 400)");
  CHECK(tool_calls() == "keys\nkeys\nkeys\n");
}

TEST_CASE_METHOD(S3Fixture, "the reason for a refused HEAD is asked for with a GET of one byte") {
  transport.reply({.status = 400});
  reply_with_error(400, "InvalidBucketName");

  CHECK(refusal([&] { store().stat("a"); }) == "cannot read s3://bkt/a: InvalidBucketName: No. (HTTP 400)");
  CHECK(request_lines() == Strings{"HEAD " + url + "a", "GET " + url + "a"});
  CHECK(sent(1).headers.at("range") == "bytes=0-0");
}

TEST_CASE_METHOD(S3Fixture, "S3's refusal says whether there were any credentials") {
  const bool has_keys = GENERATE(true, false);
  if (!has_keys) set_variables({{"AWS_ACCESS_KEY_ID", ""}});
  const std::string hint =
      has_keys ? "check the AWS credentials and their permissions" : "no AWS credentials were found";
  reply_with_error(403, "AccessDenied");

  const auto message = refusal([&] { store().write("a", "hello", md5("hello")); });

  CHECK(message.starts_with("cannot write s3://bkt/a: AccessDenied: No. (HTTP 403) | " + hint));
  CHECK(sent(0).headers.contains("authorization") == has_keys);
}

TEST_CASE_METHOD(S3Fixture, "an object's checksum is its stored MD5, or an ETag that can be reproduced") {
  struct Row {
    StringMap headers;
    // Empty if it must not be asked for.
    std::string first_part_size;
    std::string digest;
    std::uint64_t part_size;
  };
  const std::vector<Row> rows{
      {{{"etag", "\"abcd\""}}, "", "abcd", 0},
      {{{"etag", "\"abcd-3\""}, {"x-amz-meta-md5chksum", kHelloMd5Base64}}, "", kHelloMd5Hex, 0},
      {{{"etag", "\"abcd\""}, {"x-amz-server-side-encryption", "AES256"}}, "", "abcd", 0},
      {{{"etag", "\"abcd\""}, {"x-amz-server-side-encryption", "aws:kms"}}, "", "", 0},
      {{{"etag", "\"abcd\""}, {"x-amz-server-side-encryption-customer-algorithm", "AES256"}}, "", "", 0},
      {{{"etag", "\"abcd-3\""}}, "4", "abcd", 4},
      {{{"etag", "\"abcd-3\""}}, "8", "", 0},
      {{{"etag", "\"abcd-3\""}}, "0", "", 0},
  };
  for (auto row : rows) {
    row.headers["content-length"] = "10";
    transport.reply({.status = 200, .headers = row.headers});
    if (!row.first_part_size.empty())
      transport.reply({.status = 206, .headers = {{"content-length", row.first_part_size}}});

    const auto checksum = store().stat("a").value_or(Entry()).checksum;

    CHECK(to_hex(checksum.digest) == row.digest);
    CHECK(checksum.part_size == row.part_size);
  }
}

TEST_CASE_METHOD(S3Fixture, "a bucket is listed page by page, with names decoded if the service encoded them") {
  transport.reply({.status = 200,
                   .body = "<R><EncodingType>url</EncodingType><IsTruncated>true</IsTruncated>"
                           "<NextContinuationToken>page2</NextContinuationToken>"
                           "<Contents><Key>d/</Key></Contents>"
                           "<Contents><Key>d/a+b%2B</Key><Size>5</Size><ETag>\"abcd\"</ETag></Contents>"
                           "<CommonPrefixes><Prefix>d/sub/</Prefix></CommonPrefixes></R>"});
  transport.reply({.status = 200,
                   .body = "<R><IsTruncated>false</IsTruncated>"
                           "<Contents><Key>d/c+%2B</Key><Size>9</Size><ETag>\"abcd-2\"</ETag></Contents></R>"});

  CHECK(listing(store(), "d", false) == Strings{"sub/", "(marker) 0", "a b+ 5 abcd", "c+%2B 9"});
  CHECK(sent(1).url == url + "?continuation-token=page2&delimiter=%2F&encoding-type=url&list-type=2&prefix=d%2F");

  transport.reply({.status = 200, .body = "Welcome"});
  CHECK(refusal([&] { listing(store(), "", true); }) == "the listing of s3://bkt cannot be read");
}

TEST_CASE_METHOD(S3Fixture, "an S3 object is read by range, at the version that was listed") {
  transport.reply({.status = 206, .body = "ell"});

  CHECK(store().read("a", "\"abcd\"", 1, 3) == "ell");
  CHECK(sent(0).headers.at("range") == "bytes=1-3");
  CHECK(sent(0).headers.at("if-match") == "\"abcd\"");
}

TEST_CASE_METHOD(S3Fixture, "an S3 object of another version is not read, even if the service ignores If-Match") {
  const std::vector<Response> replies{{.status = 412},
                                      {.status = 404},
                                      {.status = 416},
                                      {.status = 206, .headers = {{"etag", "\"ef01\""}}, .body = "ell"}};
  for (const auto& reply : replies) {
    transport.reply(reply);
    CHECK(refusal([&] { store().read("a", "\"abcd\"", 1, 3); }) ==
          "s3://bkt/a changed while it was being read | try again");
  }

  transport.reply({.status = 206, .headers = {{"etag", "W/\"ABCD\""}}, .body = "ell"});
  CHECK(store().read("a", "\"abcd\"", 1, 3) == "ell");
}

TEST_CASE_METHOD(S3Fixture, "a multipart upload lists its parts in order, whichever was sent first") {
  accept_all_requests();

  upload_two_parts()->finish("");

  CHECK(request_lines() == Strings{"POST " + url + "a?uploads=", "PUT " + url + "a?partNumber=2&uploadId=u1",
                                   "PUT " + url + "a?partNumber=1&uploadId=u1", "POST " + url + "a?uploadId=u1"});
  CHECK(sent(0).headers.at("x-amz-meta-md5chksum") == kHelloMd5Base64);
  CHECK(sent(3).body ==
        "<CompleteMultipartUpload><Part><PartNumber>1</PartNumber><ETag>\"aa\"</ETag></Part>"
        "<Part><PartNumber>2</PartNumber><ETag>\"bb\"</ETag></Part></CompleteMultipartUpload>");
}

TEST_CASE_METHOD(S3Fixture, "an error inside a 200 is retried, and aborts a multipart upload only if it stays") {
  auto upload = upload_two_parts();
  reply_with_error(200, "InternalError");
  transport.reply({.status = 200, .body = "<R><ETag>e</ETag></R>"});
  CHECK(refusal([&] { upload->finish(""); }) == "no error");

  upload = upload_two_parts();
  transport.otherwise([](const SentRequest&) {
    return Response{.status = 200, .body = "<Error><Code>InternalError</Code><Message>No.</Message></Error>"};
  });
  CHECK(refusal([&] { upload->finish(""); }) == "cannot write s3://bkt/a: InternalError: No. (HTTP 500)");
  upload.reset();
  CHECK(request_lines().back() == "DELETE " + url + "a?uploadId=u1");
}

TEST_CASE_METHOD(S3Fixture, "a multipart upload that is gone counts as finished if the object has its parts") {
  const bool has_our_parts = GENERATE(true, false);
  const auto upload = upload_two_parts();
  reply_with_error(404, "NoSuchUpload");
  const auto etag = to_hex(md5(has_our_parts ? "\xaa\xbb" : "other")) + "-2";
  transport.reply({.status = 200, .headers = {{"etag", etag}}});
  accept_all_requests();

  CHECK(refusal([&] { upload->finish(""); }) == (has_our_parts ? "no error" : "cannot finish a: No. (HTTP 404)"));
}

TEST_CASE_METHOD(S3Fixture, "a presigned URL carries the session token, and is signed as by botocore") {
  set_variables({{"AWS_SESSION_TOKEN", "session-token-1"}});

  const auto query = decode_query(parse_url(store().presigned_url("a b")).query);

  CHECK(query.at("X-Amz-Security-Token") == "session-token-1");
  CHECK(query.at("X-Amz-Signature") == "19eb6c4e186c2c5c8785b86b9b390e7044aea6d4589febd8f16c48797068d904");
}

TEST_CASE_METHOD(S3Fixture, "S3's RequestTimeout is retried, although it is a 400") {
  reply_with_error(400, "RequestTimeout");
  accept_all_requests();

  store().write("a", "hello", md5("hello"));
  CHECK(request_lines() == Strings{"PUT " + url + "a", "PUT " + url + "a"});
}

TEST_CASE_METHOD(S3Fixture, "an object that looks like S3's error is read as it is") {
  const std::string content = "<Error><Code>InternalError</Code></Error>";
  transport.reply({.status = 200, .body = content});

  CHECK(store().read("a", "", 0, content.size()) == content);
}

TEST_CASE_METHOD(S3Fixture, "a bucket in China is at China's domain") {
  set_variables({{"AWS_REGION", "cn-north-1"}});
  accept_all_requests();

  store().stat("a");
  open("s3://my.bkt").stat("a");
  CHECK(request_lines() == Strings{"HEAD https://bkt.s3.cn-north-1.amazonaws.com.cn/a",
                                   "HEAD https://s3.cn-north-1.amazonaws.com.cn/my.bkt/a"});
}

}  // namespace train
