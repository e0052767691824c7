#include "backends/common/kubernetes/claims/claim_store.hpp"

#include <algorithm>
#include <mutex>
#include <utility>

#include "backends/common/kubernetes/claims/small_tar.hpp"
#include "backends/common/kubernetes/claims/volume.hpp"
#include "backends/common/kubernetes/claims/volume_walk.hpp"
#include "core/base/digest.hpp"
#include "core/os/paths.hpp"
#include "core/storage/bulk_copier.hpp"

// Each part of a large file, and each batch of small ones, is one request, whose MD5s both ends compute.
namespace train::k8s {
namespace {

// These two are claim_pod.sh's `block` and `unknown_upload`.
constexpr std::uint64_t kBlockBytes = 256 * kKiB;
constexpr int kUnknownUpload = 75;

std::uint64_t blocks_for(std::uint64_t bytes) { return (bytes + kBlockBytes - 1) / kBlockBytes; }

// Whether `output` is what md5sum prints for an input with that digest.
bool shows_digest(const std::string& output, const std::string& digest) { return output.starts_with(to_hex(digest)); }

Strings tool_paths(const Strings& names) {
  Strings paths;
  for (const auto& name : names) paths.push_back(tool_path(name));
  return paths;
}

Strings joined(Strings words, const Strings& more) {
  append(words, more);
  return words;
}

class ClaimUpload : public Upload {
 public:
  // If this is destroyed unfinished, the pod removes the temporary file when it ends.
  ClaimUpload(Volume& volume, std::string path)
      : volume_(volume), path_(std::move(path)), folder_(tool_path(parent_path(path_))), name_(partial_name("")) {
    check(volume_.ask({"begin_file", name_, folder_}));
  }

  void put(std::size_t, std::uint64_t offset, std::string_view bytes) override { send(offset, bytes, md5(bytes)); }

  void send(std::uint64_t offset, std::string_view bytes, const std::string& digest) {
    const Strings words{"write_part", name_, folder_, std::to_string(offset / kBlockBytes),
                        std::to_string(blocks_for(bytes.size()))};
    volume_.with_retries([&] {
      const auto reply = volume_.pod().request(words, bytes, 0);
      check(reply);
      if (!shows_digest(reply.sections.front(), digest)) throw DamagedTransfer(volume_.uri_of(path_));
    });
  }

  void finish(const std::string&) override {
    check(volume_.ask({"finish_file", name_, folder_, tool_path(base_name(path_))}));
  }

 private:
  void check(const ShellReply& reply) const {
    if (reply.status == kUnknownUpload) {
      throw StartOver(ErrorKind::unavailable, "the pod was lost while it wrote " + volume_.uri_of(path_),
                      "run the same command again");
    }
    volume_.check(reply, "write", path_);
  }

  Volume& volume_;
  std::string path_;
  std::string folder_;
  std::string name_;
};

class ClaimStore : public Store, public BulkCopier {
 public:
  ClaimStore(Api& api, const Settings& settings, const std::string& claim) : volume_(api, settings, claim) {}

  std::optional<Entry> stat(const std::string& path) override {
    const auto found = resolve(path);
    if (!found.file || !found.is(VolumeFile::Type::file)) return std::nullopt;
    auto entry = found.file->entry;
    entry.name = base_name(path);
    return entry;
  }

  bool has_folder(const std::string& path) override { return resolve(path).is(VolumeFile::Type::folder); }

  void list(const std::string& folder, bool recursive, const std::function<void(Entry)>& visit) override {
    auto walk = walk_volume(volume_, folder, recursive);
    volume_.check(walk.failure, "list", folder);
    for (const auto& message : walk.left_out) volume_.reporter().warn(message);
    for (auto& entry : walk.entries) visit(std::move(entry));
  }

  std::string read(const std::string& path, const std::string& version, std::uint64_t offset,
                   std::size_t size) override {
    const auto skipped = offset % kBlockBytes;
    const auto blocks = blocks_for(skipped + size);
    const Strings words{"read_part", tool_path(path), std::to_string(offset / kBlockBytes), std::to_string(blocks)};

    std::string bytes;
    volume_.with_retries([&] {
      auto reply = volume_.pod().request(words, {}, blocks * kBlockBytes);
      check_read(reply, path);
      if (!version.empty()) check_version(cut(reply.sections[2], "\n").first, version, path);
      if (!shows_digest(reply.sections[1], md5(reply.sections[0]))) throw DamagedTransfer(volume_.uri_of(path));
      bytes = std::move(reply.sections[0]);
    });

    if (bytes.size() < skipped + size) throw changed_file_error(volume_.uri_of(path), ErrorKind::rejected);
    bytes.erase(0, skipped);
    bytes.resize(size);
    return bytes;
  }

  void check_path(const std::string& path) const override {
    constexpr std::size_t kMaxNameBytes = 255;
    constexpr std::size_t kMaxPathBytes = 3700;
    const auto is_too_long = [](const std::string& name) { return name.size() > kMaxNameBytes; };
    if (path.size() > kMaxPathBytes || std::ranges::any_of(split(path, "/"), is_too_long)) {
      throw Error(ErrorKind::rejected, "the name is too long for a volume", "copy the file by itself, to another name");
    }
  }

  [[nodiscard]] Layout layout(std::uint64_t) const override { return {.needs_md5 = false}; }

  void write(const std::string& path, std::string_view bytes, const std::string& digest) override {
    expect_writes();
    ClaimUpload upload(volume_, path);
    if (!bytes.empty()) upload.send(0, bytes, digest.empty() ? md5(bytes) : digest);
    upload.finish(digest);
  }

  std::unique_ptr<Upload> begin(const std::string& path, std::uint64_t, const std::string&) override {
    expect_writes();
    return std::make_unique<ClaimUpload>(volume_, path);
  }

  std::string presigned_url(const std::string& path) override {
    throw usage_error(volume_.uri_of(path) + " has no URL", "a job reads a PVC through --mount");
  }

  BulkCopier* bulk_copier() override { return this; }
  void expect_writes() override { volume_.pod().expect_writes(); }
  void release() override { volume_.pod().release(); }

  FolderSurvey survey(const std::string& folder) override {
    auto walk = walk_volume(volume_, folder, /*recursive=*/true);
    return {.files = std::move(walk.entries), .links_out = std::move(walk.links_out)};
  }

  Checksum checksum(const std::string& path, std::uint64_t size, std::uint64_t part_size) override {
    if (part_size == 0) return checksums("", {path}).front();
    if (size == 0 || part_size % kBlockBytes != 0) return {};

    const auto parts = part_count(size, part_size);
    const auto reply =
        volume_.ask({"hash_parts", tool_path(path), std::to_string(part_size / kBlockBytes), std::to_string(parts)});
    const auto digests = parse_md5_lines(reply.sections.front(), Strings(parts, "-"));
    if (!digests || !reply.errors.empty()) return {};
    return {.digest = md5(join(*digests, "")), .part_size = part_size};
  }

  std::vector<Checksum> checksums(const std::string& folder, const Strings& names) override {
    std::vector<Checksum> results(names.size());
    if (names.empty()) return results;

    const auto paths = tool_paths(names);
    const auto reply = volume_.ask(joined({"hash_files", tool_path(folder)}, paths));
    const auto digests = parse_md5_lines(reply.sections.front(), paths);
    if (!digests || reply.status != 0) return results;
    for (std::size_t index = 0; index < names.size(); ++index) results[index].digest = (*digests)[index];
    return results;
  }

  // The pod sends only the files' bytes, one after the other, so it has no say in where they are written.
  std::vector<LoadedFile> read_files(const std::string& folder, const std::vector<Entry>& files) override {
    Strings paths;
    std::size_t total_size = 0;
    for (const auto& file : files) {
      paths.push_back(tool_path(file.name));
      total_size += file.size;
    }

    std::vector<LoadedFile> loaded;
    volume_.with_retries([&] {
      const auto reply = volume_.pod().request(joined({"read_files", tool_path(folder)}, paths), {}, total_size);
      check_read(reply, folder);
      loaded = split_batch(reply, folder, files, paths);
    });
    return loaded;
  }

  void write_files(const std::string& folder, const std::vector<LoadedFile>& files) override {
    expect_writes();
    const auto archive = tar_of(files);
    volume_.with_retries([&] {
      const auto staging = partial_name("");
      stage(staging, folder, files, archive);

      // Two batches must not both find that a folder is missing.
      const std::scoped_lock lock(commit_mutex_);
      const auto reply = volume_.pod().request({"commit_files", staging, tool_path(folder)}, {}, 0);
      if (reply.status == kUnknownUpload) {
        throw ConnectionError(ConnectionError::Stage::after_sending, "the pod was lost while it wrote some files");
      }
      volume_.check(reply, "write to", folder);
    });
  }

 private:
  // Throws unless the path is in the volume, or there is plainly nothing at it.
  ResolvedFile resolve(const std::string& path) {
    auto found = volume_.resolve({path}).front();
    const bool is_absent = found.problem == "No such file or directory" || found.problem == "Not a directory";
    if (!found.file && !is_absent) volume_.check({.status = 1, .errors = found.problem}, "read", path);
    if (found.file && !found.real_path) {
      throw usage_error(volume_.uri_of(path) + " leads out of the volume, through a symbolic link");
    }
    return found;
  }

  // A read's reply has the bytes, their MD5s and the files' status.
  void check_read(const ShellReply& reply, const std::string& path) const {
    if (contains(reply.errors, "No such file or directory")) {
      throw changed_file_error(volume_.uri_of(path), ErrorKind::rejected);
    }
    volume_.check(reply, "read", path);
    if (reply.sections.size() < 3) throw DamagedTransfer(volume_.uri_of(path));
  }

  void check_version(const std::string& status, const std::string& version, const std::string& path) const {
    const auto file = parse_file_status(status);
    if (!file || file->entry.version != version) throw changed_file_error(volume_.uri_of(path), ErrorKind::rejected);
  }

  [[nodiscard]] std::vector<LoadedFile> split_batch(const ShellReply& reply, const std::string& folder,
                                                    const std::vector<Entry>& files, const Strings& paths) const {
    const auto digests = parse_md5_lines(reply.sections[1], paths);
    const auto statuses = split(reply.sections[2], "\n");
    if (!digests || statuses.size() < files.size()) throw DamagedTransfer(volume_.uri_of(folder));

    std::string_view rest = reply.sections[0];
    std::vector<LoadedFile> loaded;
    for (std::size_t index = 0; index < files.size(); ++index) {
      const auto& file = files[index];
      const auto path = folder_prefix(folder) + file.name;
      check_version(statuses[index], file.version, path);

      const auto bytes = rest.substr(0, file.size);
      rest.remove_prefix(bytes.size());
      const auto& digest = (*digests)[index];
      if (bytes.size() != file.size || md5(bytes) != digest) throw DamagedTransfer(volume_.uri_of(path));
      loaded.push_back({.name = file.name, .bytes = std::string(bytes), .md5 = digest});
    }
    return loaded;
  }

  // Unpacks `archive` into the temporary folder `staging`, and verifies each file there.
  void stage(const std::string& staging, const std::string& folder, const std::vector<LoadedFile>& files,
             const std::string& archive) {
    Strings paths;
    for (const auto& file : files) paths.push_back(tool_path(file.name));
    const auto reply = volume_.pod().request(joined({"stage_files", staging, tool_path(folder)}, paths), archive, 0);
    volume_.check(reply, "write to", folder);

    const auto digests = parse_md5_lines(reply.sections.front(), paths);
    for (std::size_t index = 0; index < files.size(); ++index) {
      if (digests && (*digests)[index] == files[index].md5) continue;
      throw DamagedTransfer(volume_.uri_of(folder_prefix(folder) + files[index].name));
    }
  }

  Volume volume_;
  std::mutex commit_mutex_;
};

}  // namespace

std::unique_ptr<Store> make_claim_store(Api& api, const Settings& settings, const std::string& claim) {
  return std::make_unique<ClaimStore>(api, settings, claim);
}

}  // namespace train::k8s
