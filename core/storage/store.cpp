#include "core/storage/store.hpp"

#include "core/base/digest.hpp"
#include "core/base/text.hpp"
#include "core/os/random.hpp"
#include "core/os/signals.hpp"

namespace train {
namespace {

constexpr std::string_view kPartial = ".train-partial-";

}  // namespace

void Store::write(const std::string& path, std::string_view bytes, const std::string& md5) {
  const auto upload = begin(path, bytes.size(), md5);
  if (!bytes.empty()) upload->put(0, 0, bytes);
  upload->finish(md5);
}

std::string Store::signed_url(const std::string& path) {
  throw usage_error("a replica cannot reach " + path + " on this machine", "put it in a bucket, container or share");
}

std::uint64_t part_size_for(std::uint64_t size, std::uint64_t most_parts) {
  constexpr std::uint64_t kStep = 8 * kMiB;
  return (size / (most_parts * kStep) + 1) * kStep;
}

void try_to_clean_up(const std::function<void()>& action) {
  if (std::uncaught_exceptions() > 0) forget_interruption();  // its error is on its way already
  try {
    action();
  } catch (const std::exception&) {  // NOLINT(bugprone-empty-catch)
  }
}

std::string partial_name(const std::string& path) {
  return path.substr(0, path.rfind('/') + 1) + std::string(kPartial) + random_hex(12);
}

bool is_partial_name(std::string_view name) { return name.starts_with(kPartial); }

}  // namespace train
