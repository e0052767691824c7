#include "core/document/json.hpp"
#include "unit/core/auth/rsa_key.hpp"
#include "unit/core/storage/store_fixture.hpp"

namespace train {
namespace {

struct GcsFixture : StoreFixture {
  Store& store() { return open("gs://bkt"); }

  std::unique_ptr<Upload> begin_upload(std::uint64_t size) {
    transport.reply({.status = 200, .headers = {{"location", "https://storage.googleapis.com/session"}}});
    return store().begin("a", size, "");
  }

  void reply_stored_up_to(int last_byte) {
    transport.reply({.status = 308, .headers = {{"range", "bytes=0-" + std::to_string(last_byte)}}});
  }

  std::string url = "https://storage.googleapis.com/storage/v1/b/bkt/o";
};

}  // namespace

TEST_CASE_METHOD(GcsFixture, "Cloud Storage gets a token if there is a login, but an emulator not from gcloud") {
  accept_all_requests();
  open("gs://public").stat("a");
  install_tool("gcloud", "t");
  open("gs://private").stat("a");
  set_variables({{"STORAGE_EMULATOR_HOST", "emulator.test:4443"}});
  open("gs://emulated").stat("a");

  CHECK(sent(0).headers.empty());
  CHECK(sent(1).headers == StringMap{{"authorization", "Bearer t"}});
  CHECK(sent(2).headers.empty());
  CHECK(sent(2).url == "http://emulator.test:4443/storage/v1/b/emulated/o/a");
}

TEST_CASE_METHOD(GcsFixture, "a Cloud Storage object's size and checksum come from its metadata") {
  transport.reply_json(Map{{"size", "5"}, {"md5Hash", kHelloMd5Base64}});
  transport.reply({.status = 404});
  transport.reply_json(Map{{"error", Map{{"message", "Denied."}}}}, 403);

  CHECK(describe_entry(store().stat("d/a")) == std::string("a 5 ") + kHelloMd5Hex);
  CHECK(sent(0).url == url + "/d%2Fa");
  CHECK(describe_entry(store().stat("absent")) == "nothing");
  CHECK(refusal([&] { store().stat("b"); }) == "cannot read gs://bkt/b: Denied. (HTTP 403)");
}

TEST_CASE_METHOD(GcsFixture, "a Cloud Storage bucket is listed page by page") {
  transport.reply({.status = 200, .body = R"({"nextPageToken": "page2", "prefixes": ["d/sub/"],
                                              "items": [{"name": "d/"}, {"name": "d/a", "size": "5"}]})"});
  transport.reply({.status = 200, .body = R"({"items": [{"name": "d/b", "size": "6"}]})"});

  CHECK(listing(store(), "d", false) == Strings{"sub/", "(marker) 0", "a 5", "b 6"});
  CHECK(sent(1).url == url + "?delimiter=%2F&pageToken=page2&prefix=d%2F");
}

TEST_CASE_METHOD(GcsFixture, "a Cloud Storage object is read as it is stored, at the generation that was listed") {
  transport.reply({.status = 206, .body = "ell"});

  CHECK(store().read("a", "17", 1, 3) == "ell");
  CHECK(sent(0).url == url + "/a?alt=media&generation=17");
  CHECK(sent(0).headers == StringMap{{"range", "bytes=1-3"}, {"accept-encoding", "gzip"}});
}

TEST_CASE_METHOD(GcsFixture, "a small object is sent together with its checksum") {
  accept_all_requests();

  store().write("d/a", "hello", md5("hello"));

  CHECK(sent(0).url == "https://storage.googleapis.com/upload/storage/v1/b/bkt/o?name=d%2Fa&uploadType=multipart");
  const auto boundary = cut(sent(0).headers.at("content-type"), "multipart/related; boundary=").second;
  CHECK(replace_all(sent(0).body, boundary, "B") ==
        "--B\r\nContent-Type: application/json\r\n\r\n" + to_json(Map{{"name", "d/a"}, {"md5Hash", kHelloMd5Base64}}) +
            "\r\n--B\r\nContent-Type: application/octet-stream\r\n\r\nhello\r\n--B--\r\n");
}

TEST_CASE_METHOD(GcsFixture,
                 "a resumable upload sends again what was not stored, and its last part with the checksum") {
  const auto upload = begin_upload(5);
  reply_stored_up_to(0);
  reply_stored_up_to(2);
  upload->put(0, 0, "hel");
  upload->put(1, 3, "lo");
  CHECK(transport.requests().size() == 3);

  transport.reply_json(Map{{"md5Hash", kHelloMd5Base64}});
  upload->finish(md5("hello"));

  const auto part = [&](std::size_t index) { return sent(index).headers.at("content-range") + " " + sent(index).body; };
  CHECK(Strings{part(1), part(2), part(3)} == Strings{"bytes 0-2/5 hel", "bytes 1-2/5 el", "bytes 3-4/5 lo"});
  CHECK(sent(3).headers.at("x-goog-hash") == std::string("md5=") + kHelloMd5Base64);
}

TEST_CASE_METHOD(GcsFixture, "a resumable upload fails if the service stores nothing, or something else") {
  const auto upload = begin_upload(5);
  upload->put(0, 0, "hello");

  transport.reply_json(Map{{"md5Hash", to_base64(md5("other"))}});
  CHECK(refusal([&] { upload->finish(md5("hello")); }) ==
        "a was corrupted during the upload: its checksum differs | try again");

  transport.otherwise([](const SentRequest&) { return Response{.status = 308}; });
  CHECK(refusal([&] { upload->finish(md5("hello")); }) == "the upload of a makes no progress | try again");
}

TEST_CASE_METHOD(GcsFixture, "an upload session on another host is refused") {
  transport.reply({.status = 200, .headers = {{"location", "https://other.test/session"}}});

  CHECK(contains(refusal([&] { store().begin("a", 5, ""); }), "points to another host"));
}

TEST_CASE_METHOD(GcsFixture, "a presigned Cloud Storage URL requires a service account key") {
  CHECK(store().presigned_url("a") == url + "/a?alt=media");

  install_tool("gcloud", "t");
  CHECK(refusal([&] {
          open("gs://private").presigned_url("a");
        }).starts_with("cannot create a presigned URL for gs://private/a: that requires a service account key"));

  const Map file{{"type", "service_account"}, {"client_email", "sa@lab.test"}, {"private_key", generate_rsa_key()}};
  set_variables({{"GOOGLE_APPLICATION_CREDENTIALS", sandbox.write("key.json", to_json(file))}});
  CHECK(cut(open("gs://private").presigned_url("d/a b"), "&X-Goog-Signature=").first ==
        "https://storage.googleapis.com/private/d/a%20b?X-Goog-Algorithm=GOOG4-RSA-SHA256"
        "&X-Goog-Credential=sa%40lab.test%2F20260101%2Fauto%2Fstorage%2Fgoog4_request"
        "&X-Goog-Date=20260101T000000Z&X-Goog-Expires=604800&X-Goog-SignedHeaders=host");
}

}  // namespace train
