#include "backends/common/kubernetes/claims/claim_shell.hpp"

#include <fmt/format.h>

#include <cstring>
#include <utility>

#include "backends/common/kubernetes/claims/claim_job.hpp"
#include "core/os/random.hpp"

namespace train::k8s {
namespace {

constexpr std::size_t kTokenDigits = 32;
// The pod sends a sign of life every ten seconds.
constexpr Seconds kMaxSilence{60};
constexpr std::size_t kSendAheadBytes = 256 * kKiB;
// Room for a listing of some ten million files.
constexpr std::size_t kMaxReplyBytes = kGiB;

ConnectionError lost_pod(const std::string& message) { return {ConnectionError::Stage::after_sending, message}; }

// Unlike std::string::find, memmem does not stop at every byte that could start a match.
std::size_t find_marker(std::string_view text, std::string_view marker, std::size_t start) {
  const void* found = memmem(text.data() + start, text.size() - start, marker.data(), marker.size());
  return found ? static_cast<std::size_t>(static_cast<const char*>(found) - text.data()) : std::string::npos;
}

}  // namespace

ClaimShell::ClaimShell(Api& api, const std::string& pod)
    : clock_(api.context().clock),
      pod_(pod),
      token_(random_hex(kTokenDigits)),
      command_(
          api,
          {.pod = pod,
           .container = kClaimContainer,
           .command = serve_command(token_),
           .has_input = true,
           .may_close_input = false},
          [this](std::string_view bytes) {
            output_ += bytes;
            silence_limit_ = Deadline(clock_, kMaxSilence);
          },
          [this](std::string_view) { silence_limit_ = Deadline(clock_, kMaxSilence); }) {}

ShellReply ClaimShell::request(const Strings& words, std::string_view data, std::size_t expected_size) {
  // With the braces, a command that is cut short is a syntax error, and does not run.
  std::string text = "{";
  for (const auto& word : words) text += " " + shell_quote(word);
  text += "\n}";
  command_.write(fmt::format("{} {} {}\n{}", token_, text.size(), data.size(), text));

  output_.reserve(expected_size + 4 * kKiB);
  silence_limit_ = Deadline(clock_, kMaxSilence);
  const auto end_marker = "\n" + token_ + ".";
  while (true) {
    if (!data.empty() && command_.queued_bytes() < kSendAheadBytes) {
      const auto piece = data.substr(0, kSendAheadBytes);
      command_.write(piece);
      data.remove_prefix(piece.size());
    }
    pump();
    if (output_.ends_with(end_marker)) break;
    const bool can_send_more = !data.empty() && command_.queued_bytes() < kSendAheadBytes;
    command_.wait(can_send_more ? Milliseconds(0) : Milliseconds(200));
  }
  output_.resize(output_.size() - end_marker.size());
  return take_reply();
}

void ClaimShell::pump() {
  try {
    command_.pump();
  } catch (const ConnectionError&) {
    throw;
  } catch (const Error& error) {
    // The container has ended, or its node cannot be reached.
    if (!error.is_from_service()) throw;
    throw lost_pod(error.what());
  }

  if (const auto code = command_.exit_code()) {
    throw lost_pod(fmt::format("the shell in the pod {} ended with exit code {}", pod_, *code));
  }
  if (silence_limit_.passed()) throw lost_pod(fmt::format("the pod {} has stopped answering", pod_));
  if (output_.size() > kMaxReplyBytes) throw Error(ErrorKind::rejected, "the pod's reply does not end");
}

ShellReply ClaimShell::take_reply() {
  auto output = std::exchange(output_, {});
  const auto marker = "\n" + token_ + "\n";
  const auto first_end = find_marker(output, marker, 0);
  if (first_end == std::string::npos) throw lost_pod(fmt::format("the reply of the pod {} is damaged", pod_));

  // The first section may be large, so it is not copied.
  ShellReply reply{.sections = split(std::string_view(output).substr(first_end + marker.size()), marker)};
  output.resize(first_end);
  reply.sections.insert(reply.sections.begin(), std::move(output));

  const auto [status, errors] = cut(reply.sections.back(), " ");
  reply.sections.pop_back();
  reply.status = static_cast<int>(to_integer(status).value_or(1));
  reply.errors = errors;
  return reply;
}

}  // namespace train::k8s
