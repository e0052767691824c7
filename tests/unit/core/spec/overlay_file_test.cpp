#include "core/spec/overlay_file.hpp"

#include "core/document/document.hpp"
#include "unit/support/testing.hpp"

namespace train {
namespace {

// "~" stands for a no-break space.
std::string overlay_refusal(const std::string& text) {
  return refusal([&] {
    const auto document = parse_document(replace_all(text, "~", "\u00a0"), "f");
    read_overlay(Field(document, "f"));
  });
}

}  // namespace

TEST_CASE("a no-break space that changes an overlay's shape is refused") {
  const std::string text =
      GENERATE("metadata:\n  annotations:\n    title:~first run", "spec:\n~~hostPID: true", "hostPID~: true",
               "hostPID: true~", "hostPID: ~true", "nodeSelector: {pool:~a}", "volumes:\n- name:~a",
               "volumes:\n  -~name: a", "containers:\n- args:\n    -~a", "hostPID:~true");
  CAPTURE(text);
  CHECK(contains(overlay_refusal(text), "no-break space"));
}

TEST_CASE("an overlay's text may hold a no-break space") {
  const std::string text =
      GENERATE("metadata: {annotations: {title: 'Note:~first~'}}", "containers: [{args: ['Q:~why', '~']}]",
               "containers: [{env: [{name: A, value: 'Q:~why'}]}]", "displayName: 10~km");
  CHECK(overlay_refusal(text) == "no error");
}

}  // namespace train
