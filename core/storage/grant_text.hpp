#pragma once

#include <string>
#include <vector>

#include "core/storage/grantor.hpp"
#include "core/storage/store.hpp"

// A grant as the launcher reads it. Running jobs hold this text, so a change of meaning needs a new version.
//
// Each line is WORD VALUE, in ASCII with no quote or backslash. A reader skips words that it does not know.
//   train-grant 1             the first line
//   expires SECONDS           since 1970
//   method post|blob|share    of a grant to write; see WriteGrant for these and the next six
//   url URL
//   prefix ENCODED
//   field NAME VALUE          repeats
//   query QUERY
//   header NAME: VALUE        repeats
//   max-bytes N
//   file SIZE MD5 NAME [SIG]  of a grant to read; repeats. NAME is percent-encoded, and MD5 is hex or "-"
//   list URL                  the whole grant is too long to send with the job, and is at this address
//   end                       the last line
namespace train {

std::string write_grant_text(const WriteGrant& grant);
// `files` are those that `grant` was made for, in the same order.
std::string read_grant_text(const ReadGrant& grant, const std::vector<Entry>& files);
// `grant` is for the one file `name`, which holds a read grant's text.
std::string staged_grant_text(const ReadGrant& grant, const std::string& name);

}  // namespace train
