#include "core/storage/grantor.hpp"

#include "core/storage/copy_source.hpp"
#include "core/storage/grant_text.hpp"
#include "unit/core/storage/store_fixture.hpp"

namespace train {
namespace {

constexpr const char* kGrantContainer = "https://acct.blob.core.windows.net/box";

struct GrantFixture : StoreFixture {
  Grantor& grantor(const std::string& uri) { return *open(uri).grantor(); }

  void use_s3_keys() const {
    set_variables({{"AWS_ACCESS_KEY_ID", "labkey"}, {"AWS_SECRET_ACCESS_KEY", "labsecret123"}});
  }

  // Answers a listing with objects of five bytes, and a HEAD with `headers`.
  void serve_s3_folder(const Strings& keys, StringMap headers = {}) {
    std::string listing = "<ListBucketResult>";
    for (const auto& key : keys) {
      listing += "<Contents><Key>" + key + "</Key><Size>5</Size><ETag>" + kHelloMd5Hex + "</ETag></Contents>";
    }
    listing += "</ListBucketResult>";
    headers.insert({{"content-length", "5"}, {"etag", kHelloMd5Hex}});
    transport.otherwise([=](const SentRequest& request) {
      return request.method == "HEAD" ? Response{.status = 200, .headers = headers}
                                      : Response{.status = 200, .body = listing};
    });
  }
};

}  // namespace

TEST_CASE_METHOD(GrantFixture, "a POST policy allows only keys in the folder, for a week") {
  use_s3_keys();
  const auto grant = grantor("s3://b").grant_writing("runs/é😀", ".train/logs");

  CHECK(grant.url == "https://b.s3.us-east-1.amazonaws.com/");
  CHECK(from_base64(grant.fields.at("policy")) ==
        R"({"expiration":"2026-01-08T00:00:00Z","conditions":[{"bucket":"b"},)"
        R"(["starts-with","$key","runs/\u00e9\ud83d\ude00/.train/logs/"],{"x-amz-algorithm":"AWS4-HMAC-SHA256"},)"
        R"({"x-amz-credential":"labkey/20260101/us-east-1/s3/aws4_request"},{"x-amz-date":"20260101T000000Z"}]})");
  const auto text = write_grant_text(grant);
  CHECK(text.starts_with("train-grant 1\nexpires 1767830400\nmethod post\n"));
  CHECK(contains(text, "\nprefix runs/%C3%A9%F0%9F%98%80/\n"));
  CHECK(text.ends_with("\nmax-bytes 5368709120\nend\n"));
  CHECK_FALSE(contains(text, "labsecret123"));
  CHECK(transport.requests().empty());
}

TEST_CASE_METHOD(GrantFixture, "a grant of temporary keys has their token, and ends with them") {
  use_s3_keys();
  sandbox.set_variable("AWS_SESSION_TOKEN", "made-up/token");

  SECTION("whose end is not known") {
    const auto grant = grantor("s3://b").grant_writing("", "");
    CHECK(grant.expiry.may_be_sooner);
    CHECK(grant.fields.at("x-amz-security-token") == "made-up/token");
    CHECK(contains(from_base64(grant.fields.at("policy")).value_or(""), R"({"x-amz-security-token":"made-up/token"})"));
  }
  SECTION("whose end is known") {
    sandbox.set_variable("AWS_CREDENTIAL_EXPIRATION", "2026-01-01T01:00:00+00:00");
    const auto grant = grantor("s3://b").grant_reading("", {"f"});
    CHECK_FALSE(grant.expiry.may_be_sooner);
    CHECK(format_time(grant.expiry.time) == "2026-01-01T01:00:00Z");
    CHECK(contains(grant.query, "X-Amz-Security-Token=made-up%2Ftoken"));
  }
}

TEST_CASE_METHOD(GrantFixture, "the pieces of a read grant make each file's presigned URL") {
  use_s3_keys();
  set_variables({{"AZURE_STORAGE_ACCOUNT", "acct"}, {"AZURE_STORAGE_KEY", kLabAccountKey}});
  const std::string name = "a b/\"c\"\n%#.txt";

  const auto grant = grantor("s3://b").grant_reading("data", {name});
  const auto url = grant.url + url_encode(name, "/") + "?" + grant.query + grant.signatures.at(0);
  CHECK(url == open("s3://b").presigned_url("data/" + name));

  const auto text = read_grant_text(grant, {{.name = name, .size = 5, .checksum = {.digest = md5("hello")}}});
  CHECK(contains(
      text, std::string("\nfile 5 ") + kHelloMd5Hex + " a%20b/%22c%22%0A%25%23.txt " + grant.signatures[0] + "\n"));

  const auto blobs = grantor(kGrantContainer).grant_reading("data", {"x", "y"});
  CHECK(blobs.query == "se=2026-01-07T23%3A55%3A00Z&sp=r&sr=b&sv=2021-12-02&sig=");
  CHECK(blobs.signatures.at(0) != blobs.signatures.at(1));
}

TEST_CASE_METHOD(GrantFixture, "with no login, public files can be read, and nothing written") {
  for (const auto* uri : {"s3://b", "gs://b", kGrantContainer}) {
    CAPTURE(uri);
    const auto grant = grantor(uri).grant_reading("data", {"f"});
    CHECK(grant.url.ends_with("/data/"));
    CHECK(grant.query.empty());
    CHECK(grant.expiry.never_comes);
    CHECK(contains(refusal([&] { grantor(uri).check_can_grant_writing(); }), " | set "));
  }
}

TEST_CASE_METHOD(GrantFixture, "the user's own SAS is passed on, if it permits writing") {
  const std::string container = kGrantContainer;
  for (const auto* end : {"2026-01-03", "2026-01-03T00:00Z", "2026-01-03T00%3A00%3A00Z"}) {
    const auto sas = std::string("sp=cw&sig=made-up-signature&se=") + end;
    const auto grant = grantor(container + "?" + sas).grant_writing("run", "");
    CHECK(grant.url == container + "/run/");
    CHECK(grant.query == sas);
    CHECK(format_time(grant.expiry.time) == "2026-01-03T00:00:00Z");
  }
  CHECK(grantor(container + "?si=policy&sig=made-up-signature").grant_writing("", "").expiry.may_be_sooner);
  CHECK(contains(refusal([&] { grantor(container + "?sp=rl&sig=made-up-signature").check_can_grant_writing(); }),
                 "does not permit writing"));
}

TEST_CASE_METHOD(GrantFixture, "an Entra login signs with a user delegation key") {
  set_variables({{"AZURE_TENANT_ID", "t"}, {"AZURE_CLIENT_ID", "c"}, {"AZURE_CLIENT_SECRET", "made-up-secret"}});
  reply_with_token("made-up-token");

  SECTION("which is asked for once") {
    transport.reply(
        {.status = 200,
         .body = std::string("<UserDelegationKey><SignedOid>o</SignedOid><SignedTid>t</SignedTid>"
                             "<SignedStart>2025-12-31T23:55:00Z</SignedStart>"
                             "<SignedExpiry>2026-01-07T23:55:00Z</SignedExpiry><SignedService>b</SignedService>"
                             "<SignedVersion>2022-11-02</SignedVersion><Value>") +
                 kLabAccountKey + "</Value></UserDelegationKey>"});
    grantor(kGrantContainer).check_can_grant_writing();
    const auto sas = decode_query(grantor(kGrantContainer).grant_writing("run", "").query);

    CHECK(request_lines().at(1) == "POST https://acct.blob.core.windows.net/?comp=userdelegationkey&restype=service");
    CHECK(contains(sent(1).body, "<Start>2025-12-31T23:55:00Z</Start><Expiry>2026-01-07T23:55:00Z</Expiry>"));
    // From generate_container_sas of Microsoft's SDK.
    CHECK(sas.at("sig") == "5hNZg5mfhIo4RmIRIM6JIiXRlDiuMc74UhpsOA1kJx0=");
    CHECK(sas.at("skoid") == "o");
  }
  SECTION("or says which role it lacks") {
    transport.reply({.status = 403, .body = "<Error><Message>not authorized</Message></Error>"});
    CHECK(contains(refusal([&] { grantor(kGrantContainer).check_can_grant_writing(); }), "Storage Blob Delegator"));
  }
}

TEST_CASE_METHOD(GrantFixture, "an encrypted object's ETag is not given to a replica as its MD5") {
  Strings keys;
  for (int number = 0; number < 100; ++number) keys.push_back("d/" + std::to_string(number));
  const auto count_checksums = [&] {
    const auto source = list_copy_source(context.stores, parse_destination("s3://b/d/"));
    return std::ranges::count_if(source.files, [](const Entry& file) { return file.checksum.is_known(); });
  };

  serve_s3_folder(keys);
  CHECK(count_checksums() == 100);
  serve_s3_folder(keys, {{"x-amz-server-side-encryption", "aws:kms"}});
  CHECK(count_checksums() == 0);
}

TEST_CASE_METHOD(GrantFixture, "a source with a name that would leave the copy's folder is refused") {
  for (const auto& keys :
       std::vector<Strings>{{"d/../f"}, {"d/a//f"}, {"d/a", "d/a/f"}, {"d/" + std::string(256, 'x')}}) {
    CAPTURE(keys);
    serve_s3_folder(keys);
    CHECK(contains(refusal([&] { list_copy_source(context.stores, parse_destination("s3://b/d/")); }),
                   "has files that no disk can hold under their names"));
  }
}

}  // namespace train
