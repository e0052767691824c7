#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <string_view>

#include "cli/flags/flag_value.hpp"
#include "core/spec/job_spec.hpp"

// What the words of `train run` mean, and what its job is called.
namespace train::cli {

// A file is run as by --script, or read as by --config.
enum class FileKind : std::uint8_t { script, config };

// Nothing for an extension that does not tell.
std::optional<FileKind> kind_by_extension(const std::string& path);
// Also looks into the file. Throws for one that is of neither kind.
FileKind kind_of_file(const std::string& path);

// What a command that starts with `first_word` runs. A script's file needs no interpreter in front of it.
Program program_of_command(const std::string& first_word);

// Whether the flag can say what runs.
bool is_program_flag(const Flag& flag);
// Whether one of the flags gives an image, whose entrypoint could run.
bool names_image(const FlagValues& flags);

// Of the random hex digits that end a name which train has chosen.
constexpr std::size_t kNameSuffixDigits = 8;

// A few words for what the job runs, such as "train" for `python train.py`.
std::string program_title(const JobSpec& spec);
// `text` in lower-case letters, digits and dashes. With a suffix of nine characters, every backend takes it as it is.
std::string name_stem(std::string_view text);

}  // namespace train::cli
