#include "core/backend/line_joiner.hpp"

#include "core/base/redaction.hpp"
#include "core/launcher/log_format.hpp"
#include "unit/support/fake_service.hpp"
#include "unit/support/testing.hpp"

namespace train {
namespace {

struct JoinedLog : RecordedLog {
  void preview(const LogLine& line) override { previews.emplace_back(line.text); }

  void add_piece(std::string_view replica, const std::string& text) {
    joiner.write({.replica = replica, .text = text + std::string(kSoftBreak)}, *this);
    joiner.preview_unfinished(*this);
  }

  LineJoiner joiner;
  Strings previews;
};

TEST_CASE_METHOD(JoinedLog, "each replica's pieces are previewed, and then written as one line") {
  add_piece("a", "one ");
  add_piece("b", "other ");
  add_piece("a", "two ");
  joiner.write({.replica = "a", .text = "three\r"}, *this);
  joiner.finish(*this);

  CHECK(previews == Strings{"one ", "other ", "one two "});
  CHECK(lines == Strings{"a: one two three\r", "b: other "});
}

TEST_CASE_METHOD(JoinedLog, "the start of a secret is not previewed") {
  register_secret("joined-secret-value");
  add_piece("a", "key: joined-sec");
  joiner.write({.replica = "a", .text = "ret-value"}, *this);

  CHECK(previews == Strings{"key: "});
  CHECK(redact(lines.at(0)) == "a: key: ***");
}

TEST_CASE_METHOD(JoinedLog, "a bar that never ends its line is passed on in parts") {
  const auto frame = "\r" + std::string(400'000, '#') + " ";
  for (int count = 0; count < 6; ++count) add_piece("a", frame);

  CHECK(lines.size() == 2);
  for (const auto& text : previews) CHECK(text.size() <= LineSplitter::kDefaultMaxLength);
}

}  // namespace
}  // namespace train
