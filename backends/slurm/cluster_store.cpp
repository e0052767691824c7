#include "backends/slurm/cluster_store.hpp"

#include <fmt/format.h>

#include "core/base/digest.hpp"
#include "core/os/paths.hpp"

namespace train::slurm {
namespace {

// Its type, size, time of change and name, and a NUL.
constexpr std::string_view kEntryFormat = R"('%Y %s %T@ %P\0')";

Entry parse_entry(const std::string& text) {
  const auto [type, after_type] = cut(text, " ");
  const auto [size, after_size] = cut(after_type, " ");
  const auto [time, name] = cut(after_size, " ");
  if (type == "d") return {.name = name, .is_folder = true};
  return {.name = name, .size = static_cast<std::uint64_t>(to_integer(size).value_or(0)), .version = size + "/" + time};
}

// Writes a temporary file in the same folder, and renames it.
class ClusterUpload : public Upload {
 public:
  ClusterUpload(LoginNode& node, std::string path)
      : node_(node), path_(std::move(path)), partial_(shell_quote(partial_name(path_))) {}

  ~ClusterUpload() override {
    if (!is_finished_) try_to_clean_up([&] { node_.run("rm -f -- " + partial_); });
  }

  void put(std::size_t, std::uint64_t offset, std::string_view bytes) override {
    node_.require(fmt::format("mkdir -p -- {} && dd of={} bs=1M seek={} oflag=seek_bytes conv=notrunc status=none",
                              shell_quote(parent_path(path_)), partial_, offset),
                  "write " + path_, bytes);
  }

  void finish(const std::string& md5) override {
    // A script that runs for the second time finds the file under its name.
    node_.require(fmt::format(R"sh(if [ -f {0} ]; then file={0}; else file={1}; fi
[ "$(md5sum <"$file")" = '{2}  -' ] || {{ echo 'it has not arrived unchanged' >&2; exit 1; }}
[ "$file" = {1} ] || mv -T -- {0} {1})sh",
                              partial_, shell_quote(path_), to_hex(md5)),
                  "write " + path_);
    is_finished_ = true;
  }

 private:
  LoginNode& node_;
  std::string path_;
  // Quoted for the shell.
  std::string partial_;
  bool is_finished_ = false;
};

class ClusterStore : public Store {
 public:
  ClusterStore(LoginNode& node, std::string root) : node_(node), root_(std::move(root)) {}

  std::optional<Entry> stat(const std::string& path) override {
    const auto output = node_.require(
        fmt::format("[ ! -f {0} ] || find -L {0} -printf {1}", quoted(path), kEntryFormat), "read " + whole(path));
    if (output.empty()) return std::nullopt;
    auto entry = parse_entry(output);
    entry.name = base_name(path);
    return entry;
  }

  void list(const std::string& folder, bool recursive, const std::function<void(Entry)>& visit) override {
    const auto script = fmt::format(R"([ ! -d {0} ] || find -L {0} -mindepth 1 {1} -printf {2})", quoted(folder),
                                    recursive ? "-type f" : R"(-maxdepth 1 \( -type f -o -type d \))", kEntryFormat);
    for (const auto& text : split(node_.require(script, "list " + whole(folder)), std::string(1, '\0'))) {
      if (!text.empty()) visit(parse_entry(text));
    }
  }

  bool has_folder(const std::string& path) override {
    return node_.run(fmt::format("[ -d {} ]", quoted(path))).exit_code == 0;
  }

  std::string read(const std::string& path, const std::string& version, std::uint64_t offset,
                   std::size_t size) override {
    // The version is checked after the read, to catch a change during it.
    auto result =
        node_.run(fmt::format("dd if={0} bs=1M skip={1} count={2} iflag=skip_bytes,count_bytes status=none && find -L "
                              "{0} -printf '%s/%T@' >&2",
                              quoted(path), offset, size));
    if (result.exit_code != 0) throw script_error(result, "read " + whole(path));
    if (result.output.size() != size || (!version.empty() && result.errors != version))
      throw changed_file_error(whole(path), ErrorKind::rejected);
    return std::move(result.output);
  }

  [[nodiscard]] Layout layout(std::uint64_t) const override { return {.in_order = true}; }

  std::unique_ptr<Upload> begin(const std::string& path, std::uint64_t, const std::string&) override {
    return std::make_unique<ClusterUpload>(node_, whole(path));
  }

 private:
  [[nodiscard]] std::string whole(const std::string& path) const { return join_path(root_, path); }
  [[nodiscard]] std::string quoted(const std::string& path) const { return shell_quote(whole(path)); }

  LoginNode& node_;
  std::string root_;
};

}  // namespace

std::unique_ptr<Store> make_cluster_store(LoginNode& node, std::string root) {
  return std::make_unique<ClusterStore>(node, std::move(root));
}

}  // namespace train::slurm
