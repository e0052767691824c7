#include "cli/flags/common_flags.hpp"

#include "cli/flags/splitting.hpp"

namespace train::cli {
namespace {

std::optional<Span> find_mapped_to(const std::string& mapping) {
  const auto size = split_mapping(mapping).second.size();
  return Span{mapping.size() - size, size};
}

}  // namespace

const Flag kTarget =
    text_flag(kWhereGroup, "target", "NAME", "Saved flags (default: $TRAIN_TARGET, or from `train target use`)")
        .everyday()
        .command_line_only()
        .locating();
const Flag kBackend =
    text_flag(kWhereGroup, "backend", "NAME", "Where the job runs (default: $TRAIN_BACKEND, or the target's)")
        .everyday()
        .locating();
const Flag kFlagsFile =
    text_flag(kWhereGroup, "flags-file", "FILE", "Read more flags from a YAML file of `--flag: value` lines")
        .rare()
        .path()
        .user_only()
        .command_line_only();
const Flag kMap = text_flag(kDataGroup, "map", "FROM=TO", "Replace a storage prefix wherever it appears")
                      .repeating()
                      .path_or_uri(find_mapped_to);
const Flag kAllowOutside = text_flag(kCodeGroup, "allow-outside", "PATH",
                                     "Let the project's symbolic links and includes lead to this file or folder")
                               .repeating()
                               .path()
                               .user_only();
const Flag kName =
    text_flag(kSubmittingGroup, "name", "NAME", "The job's name (default: what it runs, and a new suffix)")
        .everyday()
        .command_line_only();

const Flag kFormat = text_flag(kOutputGroup, "format", "FORMAT", "table, json, yaml, value(a,b), csv(a,b) or none")
                         .everyday()
                         .abbreviated('o');
const Flag kVerbosity =
    text_flag(kOutputGroup, "verbosity", "LEVEL", "How much is printed to stderr (debug shows each request)")
        .one_of({"debug", "info", "warning", "error", "critical", "none"});
const Flag kHelp = toggle_flag(kOutputGroup, "help", "Show this help").everyday().abbreviated('h').command_line_only();
const Flag kHelpAll = toggle_flag(kOutputGroup, "help-all", "Show the help with every flag").rare().command_line_only();
const Flag kVersion = toggle_flag(kOutputGroup, "version", "Show the version").rare().command_line_only();

}  // namespace train::cli
