# What goes under share/: the manual, the licences, the man page and the shells' completions.
set(doc_dir share/doc/furrow)
install(FILES CONTRIBUTING.md LICENSE README.md DESTINATION ${doc_dir})
install(DIRECTORY docs DESTINATION ${doc_dir})

get_directory_property(page DIRECTORY src/output/report/page DEFINITION html)
set(documents ${PROJECT_BINARY_DIR}/${doc_dir}/copyright)
add_custom_command(
  OUTPUT ${documents}
  COMMAND ${CMAKE_COMMAND} -DLICENSE=${PROJECT_SOURCE_DIR}/LICENSE -DPAGE=${page} -DOUTPUT=${documents}
          -P ${CMAKE_CURRENT_LIST_DIR}/write-copyright.cmake
  DEPENDS LICENSE ${CMAKE_CURRENT_LIST_DIR}/write-copyright.cmake furrow_page
  VERBATIM)
install(FILES ${documents} DESTINATION ${doc_dir})

set(FURROW_HOST_COMMAND "" CACHE FILEPATH "When cross-compiling, a furrow that runs on this machine")
if(FURROW_HOST_COMMAND)
  set(printer ${FURROW_HOST_COMMAND})
elseif(NOT CMAKE_CROSSCOMPILING OR CMAKE_CROSSCOMPILING_EMULATOR)
  set(printer ${CMAKE_CROSSCOMPILING_EMULATOR} $<TARGET_FILE:furrow>)
else()
  set(printer "")
  message(WARNING "The man page and the completions are left out, since the command prints them and "
                  "cannot run here. Set FURROW_HOST_COMMAND or CMAKE_CROSSCOMPILING_EMULATOR.")
endif()

# Installs as FILE what `furrow ARGUMENTS...` prints.
function(furrow_printed file)
  set(output ${PROJECT_BINARY_DIR}/${file})
  cmake_path(GET file PARENT_PATH folder)
  file(MAKE_DIRECTORY ${PROJECT_BINARY_DIR}/${folder})
  add_custom_command(
    OUTPUT ${output}
    COMMAND ${printer} ${ARGN} > ${output}.part
    COMMAND ${CMAKE_COMMAND} -E rename ${output}.part ${output}
    DEPENDS furrow
    VERBATIM)
  install(FILES ${output} DESTINATION ${folder})
  set(documents ${documents} ${output} PARENT_SCOPE)
endfunction()

if(printer)
  furrow_printed(share/man/man1/furrow.1 manual)
  furrow_printed(share/bash-completion/completions/furrow completion bash)
  furrow_printed(share/zsh/site-functions/_furrow completion zsh)
  furrow_printed(share/fish/vendor_completions.d/furrow.fish completion fish)
endif()
add_custom_target(furrow_documents ALL DEPENDS ${documents})
