#include "backends/common/stored_record.hpp"

#include "core/base/digest.hpp"
#include "unit/support/testing.hpp"

namespace train {
namespace {

// About 2 KiB when compressed.
std::string incompressible_text(const std::string& seed) {
  std::string text;
  for (int count = 0; count < 50; ++count) text += sha256_hex(seed + std::to_string(count));
  return text;
}

Value record_with(const std::string& argument, const std::string& original) {
  return Map{{"version", 1},
             {"submitter", "ada"},
             {"spec", Map{{"args", Strings{argument}}}},
             {"code", Map{{"digest", "d"}, {"originals", original}}}};
}

TEST_CASE("a stored record reads back, plain or compressed") {
  const auto [field, start] =
      GENERATE(table<RecordField, std::string>({{{.max_bytes = 9000}, "{"},
                                                {{.max_bytes = 9000, .holds_lines = true}, "{\"version\": 1,\n"},
                                                {{.max_bytes = 500}, "gzip:"},
                                                {{.max_bytes = 9000, .unsafe_characters = "$"}, "gzip:"}}));
  const auto record = record_with("$(A) é\n\"" + std::string(1000, 'x'), "yes");
  Notices notices;
  const auto text = encode_stored_record(record, field, notices);
  CHECK(text.starts_with(start));
  CHECK(decode_stored_record(text) == record);
}

TEST_CASE("a record that does not fit loses its least useful parts first, and says so") {
  const auto [max_bytes, omitted, words] = GENERATE(
      table<int, std::string, std::string>({{3500, "originals", "original paths"}, {500, "spec", "cannot repeat"}}));
  Notices notices;
  const auto text = encode_stored_record(record_with(incompressible_text("a"), incompressible_text("b")),
                                         {.max_bytes = static_cast<std::size_t>(max_bytes)}, notices);
  Recorder reporter;
  notices.flush(reporter, /*strict=*/true);

  const auto stored = decode_stored_record(text);
  CHECK(stored["omitted"].texts() == Strings{omitted});
  CHECK(stored["submitter"].text() == "ada");
  CHECK(contains(join(reporter.lines, "\n"), words));
}

TEST_CASE("a damaged record is no record") {
  const std::string text = GENERATE("", "{", "a: [", "text", "gzip:!", "gzip:AAAA", R"({"a":1,"a":2})");
  CHECK(decode_stored_record(text).is_null());
}

TEST_CASE("a service's record cannot name a job dir on this machine") {
  JobStatus status;
  set_stored_record(status, R"({"jobDir":"/home/ada"})");
  CHECK(status.job_dir.empty());
  set_stored_record(status, R"({"jobDir":"gs://b/run"})");
  CHECK(status.job_dir == "gs://b/run");
}

}  // namespace
}  // namespace train
