#pragma once

#include "core/storage/uri.hpp"

namespace train {

// Whether a program can be given the URI itself, with no mount.
inline bool is_read_by_frameworks(const Uri& uri) { return uri.kind == Uri::Kind::gcs || uri.kind == Uri::Kind::s3; }

// Whether the URI may name other data, or none, in another cluster or network.
inline bool is_relative_to_cluster(const Uri& uri) {
  return uri.kind == Uri::Kind::pvc || uri.kind == Uri::Kind::nfs || uri.kind == Uri::Kind::slurm;
}

// Whether only a backend can open it. Such a volume has real folders.
inline bool is_volume(const Uri& uri) { return uri.kind == Uri::Kind::pvc || uri.kind == Uri::Kind::slurm; }

}  // namespace train
