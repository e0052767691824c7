#pragma once

#include <string>

#include "core/backend/backend.hpp"

// A recorded spec, for a job that starts from another folder, or in another place.
namespace train {

// For a job that ran on this machine, and was submitted from `folder`.
void resolve_relative_locations(JobSpec& spec, const std::string& folder);

struct Move {
  const BackendInfo& from;
  const BackendInfo& to;
  // As with two clusters, which take the same overlay.
  bool is_same_kind_of_service = false;
};

// Takes out of `recorded` what had a meaning only in its old place, so that the new place's `defaults` apply.
void fit_to_other_place(JobSpec& recorded, const JobSpec& defaults, const Move& move, Notices& notices);

}  // namespace train
