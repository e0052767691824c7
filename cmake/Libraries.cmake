# Sets train_public_libraries and train_private_libraries.
find_package(CLI11 2.1 REQUIRED)
find_package(fmt REQUIRED)
find_package(nlohmann_json 3.10 REQUIRED)
find_package(Threads REQUIRED)
# These are used as headers alone.
find_path(TRAIN_EIGEN Eigen/Core PATH_SUFFIXES eigen3 REQUIRED)
find_path(TRAIN_LBFGSPP LBFGSB.h REQUIRED)
find_path(TRAIN_PROTOZERO protozero/pbf_reader.hpp REQUIRED)
find_path(TRAIN_TOMLPLUSPLUS toml++/toml.h REQUIRED)
include_directories(SYSTEM ${TRAIN_LBFGSPP} ${TRAIN_PROTOZERO} ${TRAIN_TOMLPLUSPLUS})

# Upstream's inih cuts lines at 200 bytes, which would damage session tokens. Debian's lets a program raise the limit.
include(CheckCXXSymbolExists)
set(CMAKE_REQUIRED_LIBRARIES inih)
check_cxx_symbol_exists(ini_max_line ini.h TRAIN_INIH_HAS_OPTIONS)
unset(CMAKE_REQUIRED_LIBRARIES)
if(NOT TRAIN_INIH_HAS_OPTIONS)
  unset(TRAIN_INIH_HAS_OPTIONS CACHE)
  message(FATAL_ERROR "train requires inih with run-time options, as in libinih-dev of Debian and Ubuntu")
endif()

if(TRAIN_STATIC_LIBRARIES)
  set(train_public_libraries ${TRAIN_STATIC_LIBRARIES}/lib/libfmt.a Threads::Threads)
  set(train_private_libraries CLI11::CLI11 nlohmann_json::nlohmann_json ${TRAIN_STATIC_LIBRARIES}/lib/libcurl.a
    ${TRAIN_STATIC_LIBRARIES}/lib/libwslay.a)
  foreach(name archive nettle bz2 lzma zstd z icuuc inih pugixml unistring yaml-cpp ssl crypto)
    find_library(TRAIN_STATIC_${name} lib${name}.a REQUIRED)
    list(APPEND train_private_libraries ${TRAIN_STATIC_${name}})
  endforeach()
  add_library(train-icu-stub-data STATIC ${CMAKE_CURRENT_LIST_DIR}/icu_stub_data.cpp)
  list(APPEND train_private_libraries train-icu-stub-data ${CMAKE_DL_LIBS})

  include_directories(SYSTEM ${TRAIN_STATIC_LIBRARIES}/include)
  add_compile_options(-ffunction-sections -fdata-sections)
  add_link_options(-static-libstdc++ -static-libgcc -s LINKER:--gc-sections)
  if(NOT TRAIN_PIE)
    add_link_options(-no-pie) # docs/performance.md has the trade-off
  endif()
  return()
endif()

find_package(CURL 7.77 REQUIRED)
find_package(ICU REQUIRED COMPONENTS uc)
find_package(LibArchive REQUIRED)
find_package(OpenSSL 3 REQUIRED)
find_package(pugixml REQUIRED)
find_package(yaml-cpp REQUIRED)
if(NOT TARGET yaml-cpp::yaml-cpp) # before 0.8 the target had no namespace
  add_library(yaml-cpp::yaml-cpp ALIAS yaml-cpp)
endif()
# These come with no CMake package.
find_library(TRAIN_INIH inih REQUIRED)
find_library(TRAIN_UNISTRING unistring REQUIRED)
find_library(TRAIN_WSLAY wslay REQUIRED)

set(train_public_libraries fmt::fmt Threads::Threads)
set(train_private_libraries CLI11::CLI11
  CURL::libcurl ICU::uc LibArchive::LibArchive nlohmann_json::nlohmann_json OpenSSL::Crypto pugixml::pugixml
  yaml-cpp::yaml-cpp ${TRAIN_INIH} ${TRAIN_UNISTRING} ${TRAIN_WSLAY})
