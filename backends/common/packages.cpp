#include "backends/common/packages.hpp"

#include "backends/common/staging.hpp"

namespace train {

File download_package(Context& context, const std::string& location) {
  if (const auto uri = try_parse_uri(location)) {
    auto file = download_file(context.stores.open(*uri), uri->path);
    if (!file) throw Error(ErrorKind::rejected, "there is no file " + uri->text());
    return std::move(*file);
  }

  auto file = File::temporary();
  const auto response =
      context.http.send({.url = location, .on_body = [&](std::string_view bytes) { file.write(bytes); }});
  if (!response.ok()) throw reply_error(response, "cannot download " + location);
  return file;
}

}  // namespace train
