// Takes the place of ICU's 31 MB data library in the static build. The Unicode converters, which are all that train
// uses, are pure code, but ICU does not link without a data package. This one has no entries.
// The layout: https://unicode-org.github.io/icu/userguide/icu_data/#icu-data-file-formats

#include <unicode/udata.h>

#include <cstdint>

struct alignas(16) EmptyIcuPackage {
  std::uint16_t header_size = 32;
  std::uint8_t magic[2] = {0xda, 0x27};
  UDataInfo info = {.size = sizeof(UDataInfo),
                    .isBigEndian = U_IS_BIG_ENDIAN,
                    .charsetFamily = U_CHARSET_FAMILY,
                    .sizeofUChar = sizeof(UChar),
                    .dataFormat = {'T', 'o', 'C', 'P'},  // a table of contents that holds pointers
                    .formatVersion = {1, 0, 0, 0}};
  std::uint8_t header_padding[8] = {};
  std::uint32_t entry_count = 0;
  std::uint32_t reserved = 0;
};

extern "C" const EmptyIcuPackage U_ICUDATA_ENTRY_POINT = {};
