find_package(Catch2 REQUIRED)

file(GLOB_RECURSE unit_sources CONFIGURE_DEPENDS unit/*.cpp)
add_executable(train-tests ${unit_sources})
target_include_directories(train-tests PRIVATE ${CMAKE_CURRENT_SOURCE_DIR})
target_link_libraries(train-tests PRIVATE train-lib Catch2::Catch2)
# Optimising the tests would cost more time than it saves.
target_compile_options(train-tests PRIVATE -O0)
if(Catch2_VERSION VERSION_GREATER_EQUAL 3)
  target_compile_definitions(train-tests PRIVATE TRAIN_CATCH2_V3)
endif()
target_compile_definitions(train-tests PRIVATE TRAIN_GOLDEN_FOLDER="${CMAKE_CURRENT_SOURCE_DIR}/unit/golden")
train_batch_by_folder(train-tests)
train_precompile_headers(train-tests ${CMAKE_CURRENT_SOURCE_DIR}/unit/support/catch.hpp)
set_source_files_properties(unit/main.cpp PROPERTIES SKIP_PRECOMPILE_HEADERS ON SKIP_UNITY_BUILD_INCLUSION ON)

add_test(NAME unit COMMAND train-tests)

add_executable(train-fuzz fuzz/parsers.cpp)
target_link_libraries(train-fuzz PRIVATE train-lib)
if(TRAIN_SANITIZE STREQUAL "address")
  target_link_options(train-fuzz PRIVATE -fsanitize=fuzzer)
else()
  target_sources(train-fuzz PRIVATE fuzz/replay.cpp)
endif()

add_executable(train-suggest EXCLUDE_FROM_ALL bench/suggest.cpp)
target_link_libraries(train-suggest PRIVATE train-lib)
