#include "core/storage/xml_bodies.hpp"

#include <pugixml.hpp>

namespace train {
namespace {

struct XmlStringWriter : pugi::xml_writer {
  void write(const void* data, std::size_t size) override { text.append(static_cast<const char*>(data), size); }

  std::string text;
};

std::string xml_on_one_line(const pugi::xml_document& document) {
  XmlStringWriter writer;
  document.save(writer, "", pugi::format_raw | pugi::format_no_declaration);
  return writer.text;
}

void add_xml_declaration(pugi::xml_document& document) {
  auto declaration = document.append_child(pugi::node_declaration);
  declaration.append_attribute("version").set_value("1.0");
  declaration.append_attribute("encoding").set_value("utf-8");
}

}  // namespace

std::string azure_block_list_xml(const Strings& block_ids) {
  pugi::xml_document document;
  add_xml_declaration(document);
  auto list = document.append_child("BlockList");
  for (const auto& id : block_ids) list.append_child("Latest").text().set(id.c_str());
  return xml_on_one_line(document);
}

std::string azure_key_info_xml(const std::string& start, const std::string& expiry) {
  pugi::xml_document document;
  add_xml_declaration(document);
  auto info = document.append_child("KeyInfo");
  info.append_child("Start").text().set(start.c_str());
  info.append_child("Expiry").text().set(expiry.c_str());
  return xml_on_one_line(document);
}

std::string s3_part_list_xml(const Strings& etags) {
  pugi::xml_document document;
  auto list = document.append_child("CompleteMultipartUpload");
  int part_number = 0;
  for (const auto& etag : etags) {
    ++part_number;
    auto part = list.append_child("Part");
    part.append_child("PartNumber").text().set(part_number);
    part.append_child("ETag").text().set(etag.c_str());
  }
  return xml_on_one_line(document);
}

}  // namespace train
