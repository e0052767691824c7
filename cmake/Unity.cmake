# Compiles the sources of each folder as one file. Most of a source's time goes into the headers that it shares with
# its neighbours, so this shortens a cold build. File-local names must therefore differ within a folder.
function(train_batch_by_folder target)
  set_target_properties(${target} PROPERTIES UNITY_BUILD ${TRAIN_UNITY} UNITY_BUILD_MODE GROUP)
  get_target_property(sources ${target} SOURCES)
  foreach(source IN LISTS sources)
    cmake_path(GET source PARENT_PATH folder)
    cmake_path(RELATIVE_PATH folder BASE_DIRECTORY ${PROJECT_SOURCE_DIR})
    string(MAKE_C_IDENTIFIER "${folder}" group)
    set_source_files_properties(${source} PROPERTIES UNITY_GROUP ${group})
  endforeach()
endfunction()
