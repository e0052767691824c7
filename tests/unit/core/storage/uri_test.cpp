#include "core/storage/uri.hpp"

#include "unit/support/testing.hpp"

namespace train {

TEST_CASE("each way of writing a storage location gives its kind, path and one spelling") {
  struct Row {
    std::string written;
    Uri::Kind kind;
    std::string path;
    std::string text;
  };
  using enum Uri::Kind;
  const std::vector<Row> rows{
      {"data/a b/", local, "data/a b/", "data/a b/"},
      {"file:///data", local, "/data", "/data"},
      {"gs://b", gcs, "", "gs://b"},
      {"GS://b//x/50%20?.csv/", gcs, "x/50%20?.csv", "gs://b/x/50%20?.csv"},
      {"s3://my.bucket/x", s3, "x", "s3://my.bucket/x"},
      {"pvc://data/x", pvc, "x", "pvc://data/x"},
      {"nfs://10.0.0.2/export/x", nfs, "export/x", "nfs://10.0.0.2/export/x"},
      {"https://Acct.blob.core.windows.net/c/a%20b?sv=1", azure_blob, "a b",
       "https://acct.blob.core.windows.net/c/a%20b"},
      {"https://acct.file.core.chinacloudapi.cn/s/", azure_files, "", "https://acct.file.core.chinacloudapi.cn/s"},
      {"wasbs://c@acct.blob.core.windows.net/x", azure_blob, "x", "https://acct.blob.core.windows.net/c/x"},
      {"abfss://c@acct.dfs.core.windows.net/x", azure_blob, "x", "https://acct.dfs.core.windows.net/c/x"},
  };
  for (const auto& row : rows) {
    CAPTURE(row.written);
    const auto uri = parse_uri(row.written);
    CHECK(uri.kind == row.kind);
    CHECK(uri.path == row.path);
    CHECK(uri.text() == row.text);
  }
}

TEST_CASE("other URLs are not storage") {
  for (const std::string text :
       {"https://example.test/a", "hdfs://host/a", "http://acct.blob.core.windows.net/c",
        "https://acct.queue.core.windows.net/q", "https://acct.blob.core.windows.net.test/c"}) {
    CHECK_FALSE(try_parse_uri(text).has_value());
    CHECK(refusal([&] { parse_uri(text); }).starts_with("'" + text + "' is not a storage location | use a local path"));
  }
}

TEST_CASE("a mistyped storage location is refused") {
  const std::string bad_name = "has no valid bucket, container, share or PVC name";
  const StringMap rows{
      {"gs:/b/x", "is missing a slash | did you mean gs://b/x? For a local path, write ./gs:/b/x"},
      {"gs:b/x", "is missing two slashes | did you mean gs://b/x? For a local path, write ./gs:b/x"},
      {"S3:b", "is missing two slashes | did you mean S3://b? For a local path, write ./S3:b"},
      {"nfs:/h/x", "is missing a slash | did you mean nfs://h/x? For a local path, write ./nfs:/h/x"},
      {"gs:///x", bad_name + " | is a shell variable unset?"},
      {"https://acct.blob.core.windows.net", bad_name + " | is a shell variable unset?"},
      {"s3://$BUCKET/x", bad_name},
      {"pvc://../x", bad_name},
      {"https://a-b.blob.core.windows.net/c", bad_name},
  };
  for (const auto& row : rows) CHECK(refusal([&] { try_parse_uri(row.first); }) == "'" + row.first + "' " + row.second);
}

TEST_CASE("a question mark starts a query only if a parameter follows it") {
  const StringMap queries{
      {"h/a", ""},           {"h/a?sv=1&sig=x", "sv=1&sig=x"},
      {"h/train-?????", ""}, {"h/a-??.csv?sv=1", "sv=1"},
      {"h/a?=1", ""},        {"h/a?/b=1", ""},
  };
  for (const auto& [url, query] : queries) {
    const auto parts = cut_query(url);
    CHECK(parts.second == query);
    CHECK(parts.first + (query.empty() ? "" : "?") + query == url);
  }
}

TEST_CASE("one location lies below another only in the same store, and by whole segments") {
  const std::vector<Strings> rows{
      {"gs://b", "gs://b/x/y", "x/y"},
      {"gs://b/x", "gs://b/x/y", "y"},
      {"gs://b/x", "gs://b/x/", ""},
      {"gs://b/x", "gs://b/xy", "elsewhere"},
      {"gs://b/x", "gs://b", "elsewhere"},
      {"gs://b", "gs://c/x", "elsewhere"},
      {"gs://b", "s3://b/x", "elsewhere"},
      {"data", "./data/x", "x"},
      {"https://a.blob.core.windows.net/c", "abfss://c@a.dfs.core.windows.net/x", "x"},
      {"https://a.blob.core.windows.net/c", "https://z.blob.core.windows.net/c/x", "elsewhere"},
  };
  for (const auto& row : rows) {
    CAPTURE(row);
    CHECK(parse_uri(row[0]).below(parse_uri(row[1])).value_or("elsewhere") == row[2]);
  }
}

TEST_CASE("a location has a root and children") {
  const auto uri = parse_uri("gs://b/x");
  CHECK(uri.root().text() == "gs://b");
  CHECK(uri.root().child("y").text() == "gs://b/y");
  CHECK(uri.child("y/z").text() == "gs://b/x/y/z");
  CHECK(uri.child("").text() == "gs://b/x");
  CHECK(parse_uri("/").child("y").text() == "/y");
}

}  // namespace train
