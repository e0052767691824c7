# Files that are compiled into the binary. Each function makes a/b.sh a string literal, by #include "a/b.sh.inc".

# Embeds the text of `source` as it is.
function(train_embed_text target source)
  file(READ ${source} text)
  train_write_literal(${target} ${source} "${text}")
endfunction()

# Embeds a shell, Python or awk script that is sent with a job. Its blank lines are removed, and so are the comments
# that have a line to themselves, except for a first line that starts with #!. This goes by lines and knows nothing
# of quoting, so the script must not need such a line inside a string or a here-document.
function(train_embed_script target source)
  file(READ ${source} text)
  set(interpreter_line "")
  if(text MATCHES "^(#![^\n]*\n)")
    set(interpreter_line "${CMAKE_MATCH_1}")
  endif()

  # With a newline in front, every line starts with one.
  string(REGEX REPLACE "\n[ \t]*#[^\n]*" "" text "\n${text}")
  string(REGEX REPLACE "\n[ \t\n]*\n" "\n" text "${text}")
  string(SUBSTRING "${text}" 1 -1 text)
  train_write_literal(${target} ${source} "${interpreter_line}${text}")
endfunction()

# Embeds every script in the folder a/b, and makes #include "a/b.inc" a list of {"NAME", "TEXT"} pairs.
function(train_embed_script_folder target folder)
  file(GLOB sources CONFIGURE_DEPENDS ${folder}/*.sh ${folder}/*.py ${folder}/*.awk)
  file(RELATIVE_PATH folder_name ${PROJECT_SOURCE_DIR} ${folder})
  set(pairs "")
  foreach(source IN LISTS sources)
    train_embed_script(${target} ${source})
    cmake_path(GET source FILENAME name)
    string(APPEND pairs "{\"${name}\",\n#include \"${folder_name}/${name}.inc\"\n},\n")
  endforeach()
  file(CONFIGURE OUTPUT ${PROJECT_BINARY_DIR}/generated/${folder_name}.inc CONTENT "@pairs@" @ONLY)
endfunction()

function(train_write_literal target source text)
  set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS ${source})
  file(RELATIVE_PATH name ${PROJECT_SOURCE_DIR} ${source})
  file(CONFIGURE OUTPUT ${PROJECT_BINARY_DIR}/generated/${name}.inc CONTENT "R\"embedded(@text@)embedded\"\n" @ONLY)
  target_include_directories(${target} PRIVATE ${PROJECT_BINARY_DIR}/generated)
endfunction()
