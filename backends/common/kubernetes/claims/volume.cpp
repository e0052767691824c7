#include "backends/common/kubernetes/claims/volume.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "core/os/paths.hpp"

namespace train::k8s {

std::string Volume::uri_of(const std::string& path) const {
  return Uri{.kind = Uri::Kind::pvc, .container = claim_, .path = path}.text();
}

void Volume::with_retries(const std::function<void()>& attempt) {
  constexpr int kMaxLosses = 8;
  constexpr int kMaxDamages = 3;
  int losses = 0;
  int damages = 0;
  while (true) {
    try {
      attempt();
      return;
    } catch (const DamagedTransfer& error) {
      if (++damages == kMaxDamages) throw;
      reporter().debug(error.what());
    } catch (const ConnectionError& error) {
      // HttpClient has already repeated a request that could not be sent.
      const bool is_worth_retrying = error.stage() == ConnectionError::Stage::after_sending;
      if (!is_worth_retrying || ++losses == kMaxLosses) throw;
      reporter().debug(error.what());
      context_.clock.sleep(std::min(Milliseconds(50) * (1 << losses), Milliseconds(2000)));
    }
  }
}

ShellReply Volume::ask(const Strings& words) {
  ShellReply reply;
  with_retries([&] { reply = pod_.request(words, {}, 0); });
  return reply;
}

void Volume::check(const ShellReply& reply, std::string_view verb, const std::string& path) const {
  if (reply.status == 0) return;
  const auto cause = cause_in_errors(reply.errors);
  std::string hint;
  if (contains(cause, "Permission denied")) hint = "--pvc-user UID:GID chooses the user that reaches the volume";
  if (contains(cause, "No space")) hint = "free some space or enlarge the PVC, and run the same command again";
  throw Error(ErrorKind::rejected, fmt::format("cannot {} {}: {}", verb, uri_of(path), cause), hint);
}

std::vector<ResolvedFile> Volume::resolve(const Strings& paths) {
  if (paths.empty()) return {};
  Strings words{"describe"};
  for (const auto& path : paths) words.push_back(tool_path(path));
  auto reply = ask(words);
  check(reply, "read", paths.front());

  reply.sections.resize(paths.size());
  std::vector<ResolvedFile> results;
  for (const auto& section : reply.sections) {
    auto [status, real_path] = cut(section, "\n");
    ResolvedFile result{.file = parse_file_status(status)};
    if (result.file && real_path.ends_with('\n')) {
      real_path.pop_back();
      result.real_path = path_below(claim_mount_path(claim_), real_path);
    } else {
      // "stat: can't stat 'PATH': CAUSE"
      result.problem = trim(split(section, ": ").back());
    }
    results.push_back(std::move(result));
  }
  return results;
}

std::string tool_path(const std::string& path) {
  if (contains(split(path, "/"), "..")) throw usage_error(fmt::format("a path in a PVC cannot hold '..': {}", path));
  if (path.find('\0') != std::string::npos) throw Error(ErrorKind::rejected, "a name cannot hold a NUL character");
  return "./" + path;
}

}  // namespace train::k8s
