#include "core/submit/stage.hpp"

#include <fmt/format.h>

#include "core/base/units.hpp"
#include "core/storage/copy_file.hpp"

namespace train {
namespace {

void fill_in(Plan& plan, const Plan::SecretSlot& slot, Context& context) {
  Value* value = find_in_plan(plan, slot.path);
  // An overlay may have removed the value, or given one of its own.
  if (!value || value->text() != slot.lookup.placeholder) return;
  *value = slot.lookup.fetch(context);
}

void upload_unless_present(const Plan::Upload& upload, Context& context) {
  const auto& uri = upload.uri;
  auto& store = context.stores.open(uri);
  if (upload.creates_store) store.create();

  // The small files that go with the code are not worth a message.
  const bool is_code = upload.file != nullptr;
  const auto source = is_code ? source_of(*upload.file, "the code") : source_of(upload.text, uri.path);
  const auto stored = stat_before_writing(store, uri.path);
  if (stored && has_same_content(source, source_in(store, uri, *stored))) {
    if (is_code) context.reporter.note("the code is already at " + uri.text());
    return;
  }

  if (is_code) {
    context.reporter.note(fmt::format("uploading {} of code to {}", format_size(source.entry.size), uri.text()));
  }
  copy_file(source, store, uri.path);
}

}  // namespace

void stage(Plan& plan, Context& context) {
  // Uploads come first, because only a file that exists can be given a presigned URL.
  for (const auto& upload : plan.uploads) upload_unless_present(upload, context);
  // The job may need a volume on another node, or to itself.
  for (const auto& upload : plan.uploads) release_volume(context.stores.open(upload.uri));
  for (const auto& slot : plan.secret_slots) fill_in(plan, slot, context);
}

void fill_in_available_secrets(Plan& plan, Context& context) {
  for (const auto& slot : plan.secret_slots) {
    if (!slot.lookup.needs_uploads) fill_in(plan, slot, context);
  }
}

}  // namespace train
