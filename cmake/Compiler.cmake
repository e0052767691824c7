set(CMAKE_CXX_STANDARD 20)
set(CMAKE_CXX_STANDARD_REQUIRED ON)
set(CMAKE_CXX_EXTENSIONS OFF)
set(CMAKE_CXX_SCAN_FOR_MODULES OFF)
set(CMAKE_EXPORT_COMPILE_COMMANDS ON)

# train spends its time in libraries and on the network, and -O1 compiles in 70% of the time. Packages get -Os.
if(TRAIN_STATIC_LIBRARIES)
  string(REPLACE "-O3" "-Os" CMAKE_CXX_FLAGS_RELEASE "${CMAKE_CXX_FLAGS_RELEASE}")
  if(CMAKE_SYSTEM_PROCESSOR STREQUAL "x86_64" AND CMAKE_CXX_COMPILER_ID STREQUAL "GNU")
    # -Os would copy every string with `rep movsb`, which is slow for short ones.
    add_compile_options(-mstringop-strategy=libcall)
  endif()
else()
  string(REPLACE "-O3" "-O1" CMAKE_CXX_FLAGS_RELEASE "${CMAKE_CXX_FLAGS_RELEASE}")
endif()

# Designated initialisers leave fields out on purpose.
add_compile_options(-Wall -Wextra -Wpedantic -Wshadow -Wno-missing-field-initializers)
if(CMAKE_CXX_COMPILER_ID STREQUAL "GNU" AND CMAKE_CXX_COMPILER_VERSION VERSION_LESS 13)
  # GCC 12 reports these inside std::string and std::optional, for correct code (GCC bugs 105329 and 80635).
  add_compile_options(-Wno-restrict -Wno-array-bounds -Wno-stringop-overflow -Wno-maybe-uninitialized)
elseif(CMAKE_CXX_COMPILER_ID MATCHES "Clang")
  # Clang reports libstdc++ 12's own use of get_temporary_buffer in every stable sort.
  add_compile_options(-Wno-deprecated-declarations)
endif()
if(TRAIN_WERROR)
  add_compile_options(-Werror)
endif()

find_program(TRAIN_CCACHE ccache)
if(TRAIN_CCACHE AND NOT CMAKE_CXX_COMPILER_LAUNCHER)
  # ccache needs this leeway to cache files that use a precompiled header.
  set(CMAKE_CXX_COMPILER_LAUNCHER ${CMAKE_COMMAND} -E env CCACHE_SLOPPINESS=pch_defines,time_macros ${TRAIN_CCACHE})
endif()

function(train_precompile_headers target)
  target_precompile_headers(${target} PRIVATE
    <algorithm> <chrono> <filesystem> <functional> <map> <memory> <mutex> <optional> <set> <string> <variant> <vector>
    <fmt/format.h> ${ARGN})
endfunction()

if(TRAIN_SANITIZE)
  set(CMAKE_CXX_FLAGS_RELEASE "-O1 -gline-tables-only")
endif()
if(TRAIN_SANITIZE STREQUAL "address")
  add_compile_options(-fsanitize=address,undefined,fuzzer-no-link -fno-sanitize-recover=all -D_GLIBCXX_ASSERTIONS)
  add_link_options(-fsanitize=address,undefined)
elseif(TRAIN_SANITIZE STREQUAL "thread")
  add_compile_options(-fsanitize=thread)
  add_link_options(-fsanitize=thread)
elseif(TRAIN_SANITIZE)
  message(FATAL_ERROR "TRAIN_SANITIZE must be address or thread, not ${TRAIN_SANITIZE}")
endif()
