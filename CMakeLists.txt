cmake_minimum_required(VERSION 3.22)
project(train VERSION 0.1.0 LANGUAGES CXX)

option(TRAIN_WERROR "Treat compiler warnings as errors" OFF)
option(TRAIN_TESTS "Define the unit tests (target train-tests)" OFF)

if(NOT CMAKE_BUILD_TYPE AND NOT CMAKE_CONFIGURATION_TYPES)
  set(CMAKE_BUILD_TYPE Release CACHE STRING "Build type" FORCE)
endif()
include(cmake/Compiler.cmake)
include(cmake/Embed.cmake)

find_package(CURL 7.77 REQUIRED)
find_package(fmt REQUIRED)
find_package(LibArchive REQUIRED)
find_package(nlohmann_json 3.10 REQUIRED)
find_package(OpenSSL 3 REQUIRED)
find_package(pugixml REQUIRED)
find_package(Threads REQUIRED)
find_package(yaml-cpp REQUIRED)
if(NOT TARGET yaml-cpp::yaml-cpp) # before 0.8 the target had no namespace
  add_library(yaml-cpp::yaml-cpp ALIAS yaml-cpp)
endif()

file(GLOB_RECURSE sources CONFIGURE_DEPENDS core/*.cpp backends/*.cpp cli/*.cpp)
list(FILTER sources EXCLUDE REGEX "/cli/main\\.cpp$")
add_library(train-lib STATIC ${sources})
target_include_directories(train-lib PUBLIC ${PROJECT_SOURCE_DIR})
target_link_libraries(train-lib
  PUBLIC fmt::fmt Threads::Threads
  PRIVATE CURL::libcurl LibArchive::LibArchive nlohmann_json::nlohmann_json OpenSSL::Crypto pugixml::pugixml
    yaml-cpp::yaml-cpp)
train_precompile_headers(train-lib)
file(GLOB scripts CONFIGURE_DEPENDS core/*/*.sh backends/*/*.sh backends/*/*.py)
foreach(script IN LISTS scripts)
  train_embed_text(train-lib ${script})
endforeach()
file(CONFIGURE OUTPUT generated/version.inc CONTENT "\"${PROJECT_VERSION}\"\n")

add_executable(train cli/main.cpp)
target_link_libraries(train PRIVATE train-lib)

if(TRAIN_TESTS)
  enable_testing()
  add_subdirectory(tests)
endif()
