#include "core/metrics/event_file.hpp"

#include <algorithm>
#include <cstring>
#include <protozero/pbf_reader.hpp>

// The messages are those of TensorFlow's event.proto, summary.proto and tensor.proto. Numbers are little-endian.
namespace train {
namespace {

using protozero::pbf_reader;
using protozero::tag_and_type;
using Wire = protozero::pbf_wire_type;

// A record is its length, a checksum of that, an Event, and its checksum. parts/collect.py has the same numbers.
constexpr std::size_t kRecordHeaderSize = 12;
constexpr std::size_t kRecordFooterSize = 4;
constexpr std::uint64_t kLargestScalarRecord = 65'536;

template <typename Number>
std::optional<double> only_number_in(std::string_view bytes) {
  Number number{};
  if (bytes.size() != sizeof number) return std::nullopt;
  std::memcpy(&number, bytes.data(), sizeof number);
  return static_cast<double>(number);
}

template <typename Range>
std::optional<double> only_item_of(const Range& range) {
  return range.size() == 1 ? std::optional(static_cast<double>(range.front())) : std::nullopt;
}

std::string_view bytes_of(pbf_reader& message) {
  const auto view = message.get_view();
  return {view.data(), view.size()};
}

// Nothing unless it holds exactly one number.
std::optional<double> read_tensor(pbf_reader tensor) {
  enum Field : std::uint8_t { dtype = 1, content = 4, floats = 5, doubles = 6, ints = 7, longs = 10 };
  enum Type : std::uint8_t { float32 = 1, float64 = 2, int32 = 3, int64 = 9 };
  int type = 0;
  std::string_view raw;
  while (tensor.next()) {
    switch (tensor.tag_and_type()) {
      case tag_and_type(dtype, Wire::varint): type = tensor.get_enum(); break;
      case tag_and_type(content, Wire::length_delimited): raw = bytes_of(tensor); break;
      case tag_and_type(floats, Wire::length_delimited): return only_number_in<float>(bytes_of(tensor));
      case tag_and_type(doubles, Wire::length_delimited): return only_number_in<double>(bytes_of(tensor));
      case tag_and_type(ints, Wire::length_delimited): return only_item_of(tensor.get_packed_int32());
      case tag_and_type(longs, Wire::length_delimited): return only_item_of(tensor.get_packed_int64());
      default: tensor.skip();
    }
  }
  switch (type) {
    case float32: return only_number_in<float>(raw);
    case float64: return only_number_in<double>(raw);
    case int32: return only_number_in<std::int32_t>(raw);
    case int64: return only_number_in<std::int64_t>(raw);
    default: return std::nullopt;
  }
}

struct Scalar {
  std::string_view tag;
  std::optional<double> value;
};

Scalar read_summary_value(pbf_reader value) {
  enum Field : std::uint8_t { tag = 1, simple_value = 2, tensor = 8 };
  Scalar scalar;
  while (value.next()) {
    switch (value.tag_and_type()) {
      case tag_and_type(tag, Wire::length_delimited): scalar.tag = bytes_of(value); break;
      case tag_and_type(simple_value, Wire::fixed32): scalar.value = value.get_float(); break;
      case tag_and_type(tensor, Wire::length_delimited): scalar.value = read_tensor(value.get_message()); break;
      default: value.skip();
    }
  }
  return scalar;
}

void read_event(pbf_reader event, const MetricOrigin& origin, Metrics& metrics) {
  enum Field : std::uint8_t { wall_time = 1, step = 2, summary = 5 };
  constexpr int kValueOfSummary = 1;
  std::optional<Time> time;
  std::int64_t step_number = 0;
  pbf_reader values;
  while (event.next()) {
    switch (event.tag_and_type()) {
      case tag_and_type(wall_time, Wire::fixed64): time = time_from_epoch(event.get_double()); break;
      case tag_and_type(step, Wire::varint): step_number = event.get_int64(); break;
      case tag_and_type(summary, Wire::length_delimited): values = event.get_message(); break;
      default: event.skip();
    }
  }
  while (values.next(kValueOfSummary, Wire::length_delimited)) {
    const auto scalar = read_summary_value(values.get_message());
    if (scalar.value && !scalar.tag.empty()) metrics.add(origin, scalar.tag, step_number, *scalar.value, time);
  }
}

}  // namespace

bool is_event_file(std::string_view name) { return contains(split(name, "/").back(), ".tfevents."); }

std::uint64_t read_event_records(std::string_view bytes, const MetricOrigin& origin, Metrics& metrics) {
  // Only a damaged file has a record of this size, and adding it must not overflow.
  constexpr std::uint64_t kAbsurdSize = std::uint64_t{1} << 60;
  std::uint64_t offset = 0;
  while (offset + kRecordHeaderSize <= bytes.size()) {
    std::uint64_t size = 0;
    std::memcpy(&size, bytes.substr(offset).data(), sizeof size);
    const auto end = offset + kRecordHeaderSize + std::min(size, kAbsurdSize) + kRecordFooterSize;
    if (size <= kLargestScalarRecord) {
      if (end > bytes.size()) break;
      try {
        read_event(pbf_reader(bytes.substr(offset + kRecordHeaderSize).data(), size), origin, metrics);
      } catch (const protozero::exception&) {  // NOLINT(bugprone-empty-catch): the next record may be whole
      }
    }
    offset = end;
  }
  return offset;
}

}  // namespace train
