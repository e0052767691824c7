#pragma once

#include <cstdint>
#include <map>
#include <optional>
#include <string>

namespace train {

struct CodeFile {
  // On this machine.
  std::string path;
  std::uint64_t size = 0;
  // Its file_version when it was found. Empty if train made up the file.
  std::string version;
  bool executable = false;
  // Its name then ends in a slash. Other folders have no entry: they are made for the files in them.
  bool is_empty_folder = false;
  // If set, this is sent instead of the bytes at `path`.
  std::optional<std::string> content;
};

// What every file in an archive has as its time: 2000-01-01. Not zero, because pip builds wheels from these files and a
// zip cannot hold dates before 1980.
constexpr std::int64_t kTimeOfSentFiles = 946'684'800;

// By path in the replica's working directory.
using CodeFiles = std::map<std::string, CodeFile>;

}  // namespace train
