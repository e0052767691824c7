#pragma once

#include <string_view>

// What train adds to a replica's output, and how it keeps that output in the job dir. Stored logs have this form, so it
// does not change. parts/ writes the same bytes.
namespace train {

// Most services pass on a line only once it has ended. So when a line stays unfinished for a moment, as a progress bar
// does, this and a newline are put after what there is of it. Removing both gives the program's own bytes again.
inline constexpr std::string_view kSoftBreak = "\x1f\x1e";

// A kept log is in the folder JOB-DIR/.train/logs/JOB/INSTANCE/REPLICA/ATTEMPT:
//   INSTANCE  JobStatus::instance, which tells the job from others of its name
//   REPLICA   such as worker-1
//   ATTEMPT   SECONDS-TOKEN: when this run of the replica started, since 1970, and any letters and digits
// The log is that folder's files 000001.log, 000002.log and so on, joined. The last may be replaced by a longer one.
inline constexpr std::string_view kKeptLogsFolder = ".train/logs";

// A line of a kept log that starts with this is a note of ours. A reader skips those that it does not know.
//   format 1      the first line
//   time SECONDS  the lines from here on were written at about this time
//   gap BYTES     this much output could not be kept
//   end CODE      the last line: the log is whole, and the program exited with this code
inline constexpr std::string_view kLogNotePrefix = "\x1etrain: ";

}  // namespace train
