#include "core/storage/path_prefix.hpp"

#include "unit/support/testing.hpp"

namespace train {

TEST_CASE("--map replaces the longest prefix, by whole segments") {
  const StringMap map{{"gs://b", "s3://all"},
                      {"gs://b/raw/", "/data/"},
                      {"gs://b/raw-2", "/two"},
                      {"gs://web", "https://a.blob.core.windows.net/c"},
                      {"gs://signed", "https://a.blob.core.windows.net/c?sv=1"},
                      {"https://old.test", "https://new.test"}};
  const StringMap rows{
      {"gs://b", "s3://all"},
      {"gs://b/x/", "s3://all/x/"},
      {"gs://b/raw", "/data"},
      {"gs://b/raw/x", "/data/x"},
      {"gs://b/rawer", "s3://all/rawer"},
      {"gs://b/raw-2/x", "/two/x"},
      {"gs://bb/x", "gs://bb/x"},
      {"gs://b/50%?", "s3://all/50%?"},
      {"gs://web/50%?", "https://a.blob.core.windows.net/c/50%25%3F"},
      {"gs://signed/x", "https://a.blob.core.windows.net/c/x?sv=1"},
      {"https://old.test/a%20b?v=1", "https://new.test/a%20b?v=1"},
  };
  for (const auto& [location, mapped] : rows) CHECK(apply_map(map, location) == mapped);
}

TEST_CASE("a path is found in text only where it stands whole") {
  const StringMap rows{
      {"/data", "[/data]"},
      {"--in=/data/x", "--in=[/data]/x"},
      {"/data/raw/x", "[/data/raw]/x"},
      {"/bin:/data:/data/raw", "/bin:[/data]:[/data/raw]"},
      {"cp '/data' \"/data\\n\"", "cp '[/data]' \"[/data]\\n\""},
      {"/database /old/data ./data gs://data /data.txt", "/database /old/data ./data gs://data /data.txt"},
      {"/data/r /data/rawer /data-2/x /data-", "[/data]/r [/data]/rawer [/data-2]/x /data-"},
      {"/data/data", "[/data]/data"},
      {"", ""},
  };
  const StringMap paths{{"/data", "[/data]"}, {"/data-2", "[/data-2]"}, {"/data/raw", "[/data/raw]"}};
  for (const auto& [text, expected] : rows) {
    std::string marked;
    split_at_paths(text, paths, [&](std::string_view piece, const std::string* replacement) {
      marked += replacement ? *replacement : std::string(piece);
    });
    CHECK(marked == expected);
  }
}

}  // namespace train
