#include "unit/core/storage/store_fixture.hpp"

namespace train {
namespace {

struct BlobFixture : StoreFixture {
  void reply_with_page(const std::string& blobs, const std::string& next_marker = "") {
    transport.reply({.status = 200,
                     .body = "<EnumerationResults><Blobs>" + blobs + "</Blobs><NextMarker>" + next_marker +
                             "</NextMarker></EnumerationResults>"});
  }

  std::string url = "https://acct.blob.core.windows.net/box";
  Store& store = open(url);
};

}  // namespace

TEST_CASE_METHOD(BlobFixture, "a blob's size and checksum come from a HEAD request") {
  transport.reply({.status = 200, .headers = {{"content-length", "5"}, {"content-md5", kHelloMd5Base64}}});
  transport.reply({.status = 404});
  transport.reply({.status = 200, .headers = {{"x-ms-meta-hdi_isfolder", "true"}}});

  CHECK(describe_entry(store.stat("d/a b")) == std::string("a b 5 ") + kHelloMd5Hex);
  CHECK(describe_entry(store.stat("absent")) == "nothing");
  CHECK(describe_entry(store.stat("folder")) == "nothing");
  CHECK(describe_entry(store.stat("")) == "nothing");
  CHECK(request_lines().at(0) == "HEAD " + url + "/d/a%20b");
}

TEST_CASE_METHOD(BlobFixture, "a container is listed page by page") {
  reply_with_page(
      "<Blob><Name>d/</Name></Blob>"
      "<Blob><Name>d/a&amp;b</Name><Properties><Content-Length>5</Content-Length>"
      "<Content-MD5>XUFAKrxLKna5cZ2REBfFkg==</Content-MD5></Properties></Blob>",
      "page2");
  reply_with_page(
      "<BlobPrefix><Name>d/sub/</Name></BlobPrefix>\n"
      "<Blob><Name>d/lake</Name><Properties><ResourceType>directory</ResourceType></Properties></Blob>");

  CHECK(listing(store, "d", false) == Strings{"(marker) 0", std::string("a&b 5 ") + kHelloMd5Hex, "sub/", "lake/"});
  CHECK(request_lines() ==
        Strings{"GET " + url + "?comp=list&delimiter=%2F&include=metadata&prefix=d%2F&restype=container",
                "GET " + url + "?comp=list&delimiter=%2F&include=metadata&marker=page2&prefix=d%2F&restype=container"});
}

TEST_CASE_METHOD(BlobFixture, "a blob's name is decoded only if Azure marks it as encoded") {
  reply_with_page(
      "<Blob><Name Encoded=\"true\">a%01b%25</Name></Blob><Blob><Name>c%01d</Name></Blob>"
      "<Blob><Name>e\r\nf</Name></Blob>");

  CHECK(listing(store, "", true) == Strings{"a\001b% 0", "c%01d 0", "e\r\nf 0"});
}

TEST_CASE_METHOD(BlobFixture, "a container's listing that is cut short or goes in circles is an error") {
  transport.reply({.status = 200, .body = "<EnumerationResults><Blobs>"});
  CHECK(refusal([&] { listing(store, "", true); }) == "the listing of " + url + " cannot be read");

  reply_with_page("", "again");
  reply_with_page("", "again");
  CHECK(refusal([&] { listing(store, "", true); }) == "the listing of " + url + " does not end: its pages repeat");
}

TEST_CASE_METHOD(BlobFixture, "a blob is read by range, at the version that was listed") {
  const std::string version = GENERATE("0x1", "\"0x1\"");
  transport.reply({.status = 206, .body = "ell"});

  CHECK(store.read("a", version, 1, 3) == "ell");
  CHECK(sent(0).headers.at("x-ms-range") == "bytes=1-3");
  CHECK(sent(0).headers.at("if-match") == "\"0x1\"");
}

TEST_CASE_METHOD(BlobFixture, "a small blob is one request") {
  accept_all_requests();

  store.write("a", "hello", md5("hello"));

  CHECK(request_lines() == Strings{"PUT " + url + "/a"});
  CHECK(sent(0).headers.at("x-ms-blob-type") == "BlockBlob");
  CHECK(sent(0).headers.at("content-md5") == kHelloMd5Base64);
  CHECK(sent(0).body == "hello");
}

TEST_CASE_METHOD(BlobFixture, "a large blob's blocks are committed in order, whichever was sent first") {
  accept_all_requests();
  const auto upload = store.begin("a", 9 * kMiB, "");

  upload->put(1, 8 * kMiB, "lo");
  upload->put(0, 0, "hel");
  upload->finish(md5("hello"));

  const auto block_id = [&](std::size_t request) {
    return decode_query(parse_url(sent(request).url).query).at("blockid");
  };
  CHECK(block_id(0).size() == block_id(1).size());
  CHECK(sent(2).url == url + "/a?comp=blocklist");
  CHECK(sent(2).headers.at("x-ms-blob-content-md5") == kHelloMd5Base64);
  CHECK(sent(2).body == R"(<?xml version="1.0" encoding="utf-8"?><BlockList><Latest>)" + block_id(1) +
                            "</Latest><Latest>" + block_id(0) + "</Latest></BlockList>");
}

TEST_CASE_METHOD(BlobFixture, "creating a container that exists is not an error") {
  transport.reply({.status = 409});

  store.create();

  CHECK(request_lines() == Strings{"PUT " + url + "?restype=container"});
}

TEST_CASE_METHOD(BlobFixture, "a blob that is marked hdi_isfolder is a folder, unless it holds data") {
  const std::string blobs =
      "<Blob><Name>ckpt</Name><Metadata><hdi_isfolder>true</hdi_isfolder></Metadata></Blob>"
      "<Blob><Name>empty</Name><Metadata><a>b</a><Hdi_isfolder>True</Hdi_isfolder></Metadata></Blob>"
      "<Blob><Name>file</Name><Metadata><hdi_isfolder>false</hdi_isfolder></Metadata></Blob>"
      "<Blob><Name>full</Name><Properties><Content-Length>5</Content-Length></Properties>"
      "<Metadata><hdi_isfolder>true</hdi_isfolder></Metadata></Blob>";

  reply_with_page(blobs);
  CHECK(listing(store, "", false) == Strings{"ckpt/", "empty/", "file 0", "full 5"});

  transport.reply({.status = 200, .headers = {{"x-ms-meta-hdi_isfolder", "true"}}});
  CHECK(store.has_folder("empty"));
  transport.reply({.status = 200, .headers = {{"x-ms-meta-hdi_isfolder", "true"}, {"content-length", "5"}}});
  CHECK(describe_entry(store.stat("full")) == "full 5");
}

}  // namespace train
