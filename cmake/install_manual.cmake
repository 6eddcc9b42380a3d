# The binary writes its own man page and completions while it is installed, so they cannot drift from it.
function(install_generated kind destination)
  cmake_path(GET destination PARENT_PATH folder)
  cmake_path(GET destination FILENAME name)
  set(file ${PROJECT_BINARY_DIR}/${name}.${kind})
  install(CODE "execute_process(COMMAND ${CMAKE_CROSSCOMPILING_EMULATOR} [[$<TARGET_FILE:holdfast>]] --generate ${kind}
                                OUTPUT_FILE [[${file}]] COMMAND_ERROR_IS_FATAL ANY)")
  install(FILES ${file} DESTINATION ${folder} RENAME ${name})
endfunction()

install_generated(man ${CMAKE_INSTALL_MANDIR}/man1/holdfast.1)
install_generated(bash ${CMAKE_INSTALL_DATADIR}/bash-completion/completions/holdfast)
install_generated(zsh ${CMAKE_INSTALL_DATADIR}/zsh/site-functions/_holdfast)
install_generated(fish ${CMAKE_INSTALL_DATADIR}/fish/vendor_completions.d/holdfast.fish)
