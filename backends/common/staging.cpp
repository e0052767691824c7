#include "backends/common/staging.hpp"

#include <fmt/format.h>

#include "core/storage/copy_file.hpp"

namespace train {
namespace {

using Lookup = Plan::Lookup;

std::string text_of(const Lookup& lookup) {
  const auto& uri = lookup.uri;
  switch (lookup.kind) {
    case Lookup::Kind::signed_url: return fmt::format("<a signed link to {}>", uri.text());
    case Lookup::Kind::azure_key: return fmt::format("<the key of {}>", uri.account);
    case Lookup::Kind::s3_key_id: return "<the S3 access key>";
    case Lookup::Kind::s3_secret: return "<the S3 secret key>";
  }
  return {};
}

std::string look_up(const Lookup& lookup, Stores& stores) {
  const auto& uri = lookup.uri;
  if (lookup.kind == Lookup::Kind::azure_key) return stores.azure_key(uri);
  if (lookup.kind == Lookup::Kind::signed_url) {
    if (!stores.open(uri).stat(uri.path)) throw Error(ErrorKind::rejected, "there is no file " + uri.text());
    return stores.open(uri).signed_url(uri.path);
  }
  const auto keys = stores.aws().keys();
  if (keys.id.empty() || !keys.session.empty()) {
    throw Error(ErrorKind::rejected,
                fmt::format("the service needs a lasting S3 key, and there is {}",
                            keys.id.empty() ? "none" : "only a temporary one"),
                "set AWS_ACCESS_KEY_ID and AWS_SECRET_ACCESS_KEY");
  }
  return lookup.kind == Lookup::Kind::s3_key_id ? keys.id : keys.secret;
}

void replace_text(Value& value, const std::string& from, const std::string& to) {
  if (value.text() == from) value = to;
  if (value.is_list()) {
    for (auto& item : value.edit_items()) replace_text(item, from, to);
  } else if (value.is_map()) {
    for (auto& [key, member] : value.edit_members()) {
      // A user's argument or variable could spell a placeholder, and must not get the secret.
      if (key != "args" && key != "env" && key != "environmentVariables") replace_text(member, from, to);
    }
  }
}

void fill_in(Plan& plan, Stores& stores, bool with_links) {
  for (const auto& lookup : plan.lookups) {
    if (lookup.kind == Lookup::Kind::signed_url && !with_links) continue;
    const auto value = look_up(lookup, stores);
    for (auto& secret : plan.secrets) replace_text(secret, text_of(lookup), value);
    if (plan.form == Plan::Form::kubernetes_objects) continue;
    replace_text(plan.body, text_of(lookup), value);
    for (auto& object : plan.shared) replace_text(object, text_of(lookup), value);
  }
}

}  // namespace

Uri code_location(const Job& job, const std::string& why) {
  if (!job.staging)
    throw usage_error(
        why, "give --staging-bucket or --job-dir in a bucket, container or share; --dry-run=files shows what is sent");
  return job.staging->child(fmt::format("packages/{}.tar.gz", job.archive.value().digest));
}

void upload_code_to(Plan& plan, const Job& job, const Uri& uri) {
  plan.uploads.push_back({uri, job.archive.value().file});
  plan.submit_only_steps.push_back(
      fmt::format("upload {} of code to {}, unless it is there", format_size(job.archive->size), uri.text()));
}

std::string placeholder(Plan& plan, Lookup::Kind kind, const Uri& uri) {
  return text_of(plan.lookups.emplace_back(Lookup{kind, uri}));
}

void warn_of_foreign_buckets(const Job& job, std::string_view cloud, Notices& notices) {
  for (const auto& bucket : job.unmounted) {
    if (!bucket.starts_with("gs://")) continue;
    notices.warn(
        fmt::format("{0} is on Google Cloud and the job on {1}, so the program needs Google credentials; --map {0}=URI "
                    "points it elsewhere",
                    bucket, cloud));
  }
}

void fill_in_keys(Plan& plan, Stores& stores) { fill_in(plan, stores, false); }

void stage(Plan& plan, Stores& stores) {
  auto& reporter = stores.http().reporter();
  for (const auto& [uri, file, text, creates_store] : plan.uploads) {
    auto& store = stores.open(uri);
    if (creates_store) store.create();
    const auto source = file ? source_of(*file, "the code") : source_of(text, uri.path);
    const auto present = store.stat(uri.path);
    const bool there = present && has_same_content(source, source_in(store, uri, *present));
    if (file)
      reporter.note(there ? "the code is already at " + uri.text()
                          : fmt::format("uploading {} of code to {}", format_size(source.entry.size), uri.text()));
    if (!there) copy_file(source, store, uri.path);
  }
  fill_in(plan, stores, true);
}

}  // namespace train
