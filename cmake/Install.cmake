include(GNUInstallDirs)
install(TARGETS train)
install(FILES LICENSE README.md DESTINATION ${CMAKE_INSTALL_DOCDIR})
install(DIRECTORY docs DESTINATION ${CMAKE_INSTALL_DOCDIR})

# Installs, at `path` under share/, what train prints for the other arguments.
function(train_install_output path)
  set(file ${PROJECT_BINARY_DIR}/share/${path})
  cmake_path(GET file PARENT_PATH folder)
  add_custom_command(TARGET train POST_BUILD BYPRODUCTS ${file}
    COMMAND ${CMAKE_COMMAND} -E make_directory ${folder}
    COMMAND train ${ARGN} > ${file})
  cmake_path(GET path PARENT_PATH destination)
  install(FILES ${file} DESTINATION ${CMAKE_INSTALL_DATADIR}/${destination})
endfunction()
train_install_output(man/man1/train.1 help --format man)
train_install_output(bash-completion/completions/train completion bash)
train_install_output(zsh/vendor-completions/_train completion zsh)
train_install_output(fish/vendor_completions.d/train.fish completion fish)

set(CPACK_GENERATOR DEB TGZ)
set(CPACK_PACKAGE_CONTACT "The train maintainers")
set(CPACK_PACKAGE_DESCRIPTION_SUMMARY "Submit distributed training jobs from one command line")
set(CPACK_DEBIAN_FILE_NAME DEB-DEFAULT)
set(CPACK_DEBIAN_PACKAGE_RECOMMENDS ca-certificates)
set(CPACK_DEBIAN_PACKAGE_SHLIBDEPS ON)
set(CPACK_STRIP_FILES ON)
include(CPack)
