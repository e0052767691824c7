cmake_minimum_required(VERSION 3.22)
project(train VERSION 0.1.0 LANGUAGES CXX)

option(TRAIN_WERROR "Treat compiler warnings as errors" OFF)
option(TRAIN_TESTS "Build the unit tests" OFF)
option(TRAIN_UNITY "Compile each folder as one file" ON)
option(TRAIN_PIE "With TRAIN_STATIC_LIBRARIES, load the binary at a random address; it starts more slowly" OFF)
set(TRAIN_SANITIZE "" CACHE STRING "address (with UBSan and the fuzzer) or thread; requires Clang")
set(TRAIN_STATIC_LIBRARIES "" CACHE PATH "What cmake/static-libraries has built; links all but libc statically")

if(NOT CMAKE_BUILD_TYPE AND NOT CMAKE_CONFIGURATION_TYPES)
  set(CMAKE_BUILD_TYPE Release CACHE STRING "Build type" FORCE)
endif()
include(cmake/Compiler.cmake)
include(cmake/Embed.cmake)
include(cmake/Libraries.cmake)
include(cmake/Unity.cmake)

file(GLOB_RECURSE sources CONFIGURE_DEPENDS core/*.cpp backends/*.cpp cli/*.cpp)
list(FILTER sources EXCLUDE REGEX "/cli/main\\.cpp$")
add_library(train-lib STATIC ${sources})
target_include_directories(train-lib PUBLIC ${PROJECT_SOURCE_DIR})
target_link_libraries(train-lib PUBLIC ${train_public_libraries} PRIVATE ${train_private_libraries})
train_batch_by_folder(train-lib)
train_precompile_headers(train-lib)
# The one place where train computes. Only this file includes Eigen.
# In a debug build, GCC 12 reports a bad free where Eigen copies a std::vector of indices.
set_source_files_properties(core/search/model/gaussian_process.cpp PROPERTIES
  COMPILE_OPTIONS "-O2;-isystem;${TRAIN_EIGEN};-Wno-free-nonheap-object"
  SKIP_PRECOMPILE_HEADERS ON SKIP_UNITY_BUILD_INCLUSION ON)
if(TRAIN_STATIC_LIBRARIES)
  # Every command spends most of its own time on text and documents. -O2 for all would take a package past 12 MB.
  file(GLOB busy_sources core/base/*.cpp core/document/*.cpp core/launcher/*.cpp)
  set_source_files_properties(${busy_sources} PROPERTIES
    COMPILE_OPTIONS -O2 SKIP_PRECOMPILE_HEADERS ON SKIP_UNITY_BUILD_INCLUSION ON)
endif()

# Scripts that are sent with a job lose their comments. Those that the CLI prints keep them.
train_embed_script_folder(train-lib ${PROJECT_SOURCE_DIR}/core/launcher/parts)
file(GLOB_RECURSE job_scripts CONFIGURE_DEPENDS backends/*.sh backends/*.py core/code/*.py)
foreach(script IN LISTS job_scripts ITEMS ${PROJECT_SOURCE_DIR}/core/launcher/launcher.sh)
  train_embed_script(train-lib ${script})
endforeach()
file(GLOB_RECURSE printed_scripts CONFIGURE_DEPENDS cli/*.sh)
foreach(script IN LISTS printed_scripts)
  train_embed_text(train-lib ${script})
endforeach()
file(CONFIGURE OUTPUT generated/version.inc CONTENT "\"${PROJECT_VERSION}\"\n")

add_executable(train cli/main.cpp)
target_link_libraries(train PRIVATE train-lib)
include(cmake/Install.cmake)

if(TRAIN_TESTS)
  enable_testing()
  add_subdirectory(tests)
endif()
