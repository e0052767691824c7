#include "core/base/redaction.hpp"

#include <random>

#include "core/base/percent.hpp"
#include "core/base/unicode.hpp"
#include "core/document/json.hpp"
#include "unit/support/testing.hpp"

namespace train {
namespace {

// Seeded, and with no standard distribution, so that every machine gets the same texts.
class RandomTexts {
 public:
  std::size_t below(std::size_t limit) { return engine_() % limit; }

  std::string made_of(const Strings& pieces, std::size_t count) {
    std::string text;
    for (std::size_t added = 0; added < count; ++added) text += pieces[below(pieces.size())];
    return text;
  }

 private:
  std::mt19937 engine_{1};
};

std::string json_escaped(const std::string& text) {
  const auto quoted = to_json(text);
  return quoted.substr(1, quoted.size() - 2);
}

// As the usual libraries write a secret that is made of the pieces in the test below.
Strings escaped_forms(const std::string& secret) {
  const auto json = json_escaped(secret);
  const auto ascii_json = replace_all(replace_all(json, "\u00e9", "\\u00e9"), "\U0001F511", "\\ud83d\\udd11");
  const auto repr = replace_all(replace_all(replace_all(secret, "\\", "\\\\"), "'", "\\'"), "\t", "\\t");
  return {secret,
          json,
          ascii_json,
          replace_all(ascii_json, "/", "\\/"),
          replace_all(json, "&", "\\u0026"),
          json_escaped(ascii_json),
          repr,
          json_escaped(repr),
          replace_all(replace_all(repr, "\u00e9", "\\xc3\\xa9"), "\U0001F511", "\\xf0\\x9f\\x94\\x91"),
          url_encode(secret),
          url_encode(secret, "/"),
          replace_all(url_encode(secret), "%20", "+"),
          url_encode(url_encode(secret)),
          url_encode(ascii_json),
          replace_all(replace_all(secret, "&", "&amp;"), "'", "&#x27;"),
          replace_all(secret, "'", R"('"'"')")};
}

// What a reader of long lines prints when it has to cut `line` after `length` bytes.
std::string redact_in_two(std::string_view line, std::size_t length) {
  const auto cut_at = safe_cut(line.substr(0, length));
  return redact(line.substr(0, cut_at)) + redact(line.substr(cut_at));
}

}  // namespace

TEST_CASE("a registered secret is hidden, also when it is percent-encoded") {
  register_secret("correct horse");
  CHECK(redact("a correct horse b") == "a *** b");
  CHECK(redact("/login/correct%20horse") == "/login/***");
}

TEST_CASE("signatures and passwords in URLs are hidden") {
  const StringMap rows{
      {"https://a.example/c?sv=1&sig=abc%2F&sp=r", "https://a.example/c?sv=1&sig=***&sp=r"},
      {"GET https://h/o?X-Amz-Signature=deadbeef failed", "GET https://h/o?X-Amz-Signature=*** failed"},
      {"https://h/o?access_token=abc", "https://h/o?access_token=***"},
      {"postgres://me:hunter@2@h/db", "postgres://me:***@h/db"},
      {"postgres://me:hun,ter@h:1,other:2/db", "postgres://me:***@h:1,other:2/db"},
      {"ftp://h/o?token=abc", "ftp://h/o?token=***"},
      {"GET /lab?token=abc", "GET /lab?token=***"},
      {"at localhost:8888/?token=abc", "at localhost:8888/?token=***"},
      {"url: /b/k?AWSAccessKeyId=A&Signature=abc", "url: /b/k?AWSAccessKeyId=A&Signature=***"},
      {"Endpoint=https://a.example/;SharedAccessSignature=sv=2020-01-01&sig=abc",
       "Endpoint=https://a.example/;SharedAccessSignature=sv=2020-01-01&sig=***"},
      {"wss://h/o?token=abc", "wss://h/o?token=***"},
      {"libsql://h/db?authToken=abc", "libsql://h/db?authToken=***"},
      {"az://c/f?sv=2022-11-02&sig=abc", "az://c/f?sv=2022-11-02&sig=***"},
      {"(https://h/o?token=abc), then\r", "(https://h/o?token=***), then\r"},
      {"https://h/a?sig=abc,https://h/b?sig=def", "https://h/a?sig=***,https://h/b?sig=***"},
      {R"({"u":"https:\/\/h\/o?a=1\u0026sig=ab\/c\n"})", R"({"u":"https:\/\/h\/o?a=1\u0026sig=***\n"})"},
      {"<u>https://h/o?a=1&amp;sig=abc</u>", "<u>https://h/o?a=1&amp;sig=***</u>"},
      {"with url: /c/f?sv=2022-11-02&sig=abc failed", "with url: /c/f?sv=2022-11-02&sig=*** failed"},
  };
  for (const auto& [text, hidden] : rows) {
    CHECK(redact(text) == hidden);
    CHECK(redact(hidden) == hidden);
    for (std::size_t length = 0; length <= text.size(); ++length) CHECK(redact_in_two(text, length) == hidden);
  }
}

TEST_CASE("ordinary text is left alone") {
  register_secret("loss");  // too short to be hidden
  for (const char* text : {"epoch=3 loss=0.25", "eos_token=</s> pad_token=<pad>", "--signature=serving_default",
                           "a&b_token=1", "converged? lr=0.1", "https://h:8080/a?page=2&design=x",
                           "ssh://git@h/repo.git", "https://h:443/me@example.com", "wasbs://c@a.blob.example/d"}) {
    CHECK(redact(text) == text);
  }
}

TEST_CASE("what only looks like a signature stays as it is, and does not become a secret") {
  for (const char* text :
       {"which one?eos_token=2&pad_token=0", "--prompt=Why? stop_token=python", "f?sig=abcdefgh",
        "s3://b/f?sig=abcdefgh", "see https://h/a and ask?token=python", "http://h/generate?eos_token=python",
        "https://h/o?token=$TOKEN", "https://h/o?token=", "https://h/x?num_token=1234567",
        "https://h/m?signature=serving_default", "https://me:$GH_TOKEN2@h/r", "https://me:$hf_token@h/r",
        "grpc://h:2222,me@example.com", "postgres://me:${PASSWORD}@h/db", "docker://python:3.12@sha256:abc"}) {
    register_signatures(text);
    CHECK(redact(text) == text);
  }
  CHECK(redact("python abcdefgh") == "python abcdefgh");
}

TEST_CASE("a registered signature is hidden outside its URL too") {
  register_signatures("https://h/o?sig=Zq1%2Fw8%3D");
  CHECK(redact("Zq1/w8= and %3Fsig%3DZq1%252Fw8%253D") == "*** and %3Fsig%3D***");
}

TEST_CASE("a secret of several lines is hidden whole, and line by line") {
  register_secret("first-of-three\r\nsecond-of-three\r\nQQ\r\n");
  CHECK(redact("second-of-three") == "***");
  CHECK(redact(R"('first-of-three\r\nsecond-of-three\r\nQQ')") == "'***'");

  register_secret(R"({"private_key": "BEGIN\nMIIEvQIBADANBgkqhkiG9w0BAQEF\nEND"})");
  CHECK(redact("MIIEvQIBADANBgkqhkiG9w0BAQEF") == "***");
}

TEST_CASE("secrets that overlap leave no part of either") {
  register_secret("left-middle");
  register_secret("middle-right");
  CHECK(redact("a left-middle-right b") == "a *** b");
}

TEST_CASE("redaction changes no text that holds no secret") {
  register_secret("needle/in\"the haystack");
  const Strings prose{"?",
                      "&",
                      "=",
                      " ",
                      ":a",
                      "/",
                      "@",
                      "\\",
                      "\"",
                      "'",
                      "%",
                      ",",
                      "***",
                      "\t",
                      "\xff",
                      "\u00e9",
                      "sig=",
                      "?sig=",
                      " token=",
                      "eos_token=",
                      "&X-Amz-Signature=",
                      "Why",
                      "2",
                      "needle/in",
                      "haystack",
                      " https://h:80/p?page=2 ",
                      " s3://b/f?sig=abcdefgh ",
                      " ssh://git@h/r "};
  RandomTexts random;
  for (int round = 0; round < 3000; ++round) {
    const auto text = random.made_of(prose, 12);
    CAPTURE(text);
    register_signatures(text);
    REQUIRE(redact(text) == text);
  }
}

TEST_CASE("a secret is hidden in every form, wherever its line is cut") {
  const Strings pieces{"k", "Z9", "\"", "'", "\\", "/", "+", "=", "&", "%", " ", "\t", "\u00e9", "\U0001F511"};
  RandomTexts random;
  for (int round = 0; round < 8; ++round) {
    const auto secret = "Qx" + random.made_of(pieces, 10) + "Qz";
    register_secret(secret);
    for (const auto& form : escaped_forms(secret)) {
      const auto line = "key:" + form + ",again " + form;
      CAPTURE(secret, line);
      for (std::size_t length = 0; length <= line.size(); ++length) {
        REQUIRE(redact_in_two(line, length) == "key:***,again ***");
      }
    }
  }
}

TEST_CASE("a cut holds back little, and divides no character") {
  const std::string endless(600'000, 'x');
  CHECK(safe_cut("plain words ") == 12);
  CHECK(safe_cut(endless) > endless.size() - 100);
  CHECK(safe_cut("https://h/?q=" + endless) > endless.size() - 100);

  const std::string accents = "\u00e9\u20ac\U0001F511\u00e9\u20ac\U0001F511\u00e9\u20ac\U0001F511";
  for (std::size_t length = 0; length <= accents.size(); ++length) {
    CHECK(is_utf8(accents.substr(0, safe_cut(accents.substr(0, length)))));
  }
}

}  // namespace train
