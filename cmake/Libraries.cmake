# Sets train_public_libraries and train_private_libraries.
find_package(fmt REQUIRED)
find_package(nlohmann_json 3.10 REQUIRED)
find_package(Threads REQUIRED)

if(TRAIN_STATIC_LIBRARIES)
  set(train_public_libraries ${TRAIN_STATIC_LIBRARIES}/lib/libfmt.a Threads::Threads)
  set(train_private_libraries nlohmann_json::nlohmann_json ${TRAIN_STATIC_LIBRARIES}/lib/libcurl.a)
  foreach(name archive nettle z pugixml yaml-cpp ssl crypto)
    find_library(TRAIN_STATIC_${name} lib${name}.a REQUIRED)
    list(APPEND train_private_libraries ${TRAIN_STATIC_${name}})
  endforeach()
  include_directories(SYSTEM ${TRAIN_STATIC_LIBRARIES}/include)
  add_compile_options(-ffunction-sections -fdata-sections)
  add_link_options(-static-libstdc++ -static-libgcc -s LINKER:--gc-sections)
  return()
endif()

find_package(CURL 7.77 REQUIRED)
find_package(LibArchive REQUIRED)
find_package(OpenSSL 3 REQUIRED)
find_package(pugixml REQUIRED)
find_package(yaml-cpp REQUIRED)
if(NOT TARGET yaml-cpp::yaml-cpp) # before 0.8 the target had no namespace
  add_library(yaml-cpp::yaml-cpp ALIAS yaml-cpp)
endif()
set(train_public_libraries fmt::fmt Threads::Threads)
set(train_private_libraries
  CURL::libcurl LibArchive::LibArchive nlohmann_json::nlohmann_json OpenSSL::Crypto pugixml::pugixml yaml-cpp::yaml-cpp)
