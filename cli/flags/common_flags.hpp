#pragma once

#include "cli/flags/flag.hpp"

// The help's headings, and the flags that more than one folder reads. Every other flag is declared where it is used.
namespace train::cli {

inline constexpr Group kWhereGroup{10, "Where"};
inline constexpr Group kProgramGroup{20, "What runs"};
inline constexpr Group kCodeGroup{21, "Code"};
inline constexpr Group kSizeGroup{22, "Size"};
inline constexpr Group kDataGroup{23, "Data"};
inline constexpr Group kEnvironmentGroup{24, "Environment"};
inline constexpr Group kPolicyGroup{25, "Policy"};
inline constexpr Group kSearchGroup{26, "Search and metrics"};
inline constexpr Group kSubmittingGroup{40, "Submitting"};
inline constexpr Group kWaitingGroup{41, "Waiting"};
inline constexpr Group kLogsGroup{42, "Logs"};
inline constexpr Group kListingGroup{43, "Listing"};
inline constexpr Group kMissingJobsGroup{44, "Missing jobs"};
inline constexpr Group kFoldersGroup{45, "Folders"};
inline constexpr Group kBackendGroup{50, "Backend settings"};
inline constexpr Group kLoginGroup{51, "Cloud credentials"};
inline constexpr Group kOutputGroup{60, "Output"};

extern const Flag kTarget;
extern const Flag kBackend;
extern const Flag kFlagsFile;
extern const Flag kMap;
extern const Flag kAllowOutside;
extern const Flag kName;

extern const Flag kFormat;
extern const Flag kVerbosity;
extern const Flag kHelp;
extern const Flag kHelpAll;
extern const Flag kVersion;

}  // namespace train::cli
