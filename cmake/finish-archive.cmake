# CPack runs this on the installed files, before it packs them.
cmake_policy(VERSION 3.25)
set(prefix "${CPACK_TEMPORARY_DIRECTORY}${CPACK_PACKAGING_INSTALL_PREFIX}")

# The programs and libraries, less the alias, which is loaded only beside libomp, and
# Parquet's, which bring all that they need.
function(find_binaries result)
  file(GLOB_RECURSE files "${prefix}/bin/*" "${prefix}/lib/*" "${prefix}/libexec/*")
  list(FILTER files EXCLUDE REGEX "/libfurrow-libomp-alias\\.so$|/lib/furrow/parquet/")
  set(binaries "")
  foreach(file IN LISTS files)
    file(READ "${file}" magic LIMIT 4 HEX)
    if(magic STREQUAL 7f454c46 AND NOT IS_SYMLINK "${file}")
      list(APPEND binaries "${file}")
    endif()
  endforeach()
  set(${result} "${binaries}" PARENT_SCOPE)
endfunction()

function(find_debian_dependencies result)
  set(scratch "${CPACK_TOPLEVEL_DIRECTORY}/shlibdeps") # it insists on a source package around it
  file(WRITE "${scratch}/debian/control" "")
  file(MAKE_DIRECTORY "${CPACK_TEMPORARY_DIRECTORY}/DEBIAN") # and finds $ORIGIN by this
  find_binaries(binaries)
  execute_process(
    COMMAND ${CPACK_FURROW_SHLIBDEPS} -O --ignore-missing-info --warnings=0 ${binaries}
    WORKING_DIRECTORY "${scratch}"
    OUTPUT_VARIABLE found OUTPUT_STRIP_TRAILING_WHITESPACE COMMAND_ERROR_IS_FATAL ANY)
  file(REMOVE_RECURSE "${CPACK_TEMPORARY_DIRECTORY}/DEBIAN")
  string(REPLACE "shlibs:Depends=" "" found "${found}")
  set(${result} "${found}" PARENT_SCOPE)
endfunction()

function(follow_debian_policy)
  if(EXISTS "${prefix}/share/man/man1/furrow.1")
    execute_process(COMMAND gzip -9n "${prefix}/share/man/man1/furrow.1" COMMAND_ERROR_IS_FATAL ANY)
    file(RENAME "${prefix}/share/zsh/site-functions" "${prefix}/share/zsh/vendor-completions")
  endif()
  file(REMOVE "${prefix}/share/doc/furrow/LICENSE") # `copyright` has it
endfunction()

function(bundle_licence library)
  cmake_path(GET library FILENAME name)
  execute_process(COMMAND dpkg-query --search "*/${name}" OUTPUT_VARIABLE owner ERROR_QUIET)
  string(REGEX MATCH "^[^:]+" owner "${owner}")
  if(NOT EXISTS /usr/share/doc/${owner}/copyright)
    message(WARNING "The tarball has ${name} without its licence, which was not found")
    return()
  endif()
  execute_process(COMMAND dpkg-query --show "--showformat=\${source:Package} \${source:Version}\n" ${owner}
                  OUTPUT_VARIABLE source)
  file(READ /usr/share/doc/${owner}/copyright licence)
  file(WRITE "${prefix}/share/doc/furrow/bundled/${name}.copyright"
       "An unchanged copy, built from the source package ${source}\n${licence}")
  # The notices point to these for their full text.
  string(REGEX MATCHALL "/usr/share/common-licenses/[A-Za-z]+(-[0-9](\\.[0-9])?)?" texts "${licence}")
  foreach(text IN LISTS texts)
    if(EXISTS ${text})
      file(COPY ${text} DESTINATION "${prefix}/share/doc/furrow/bundled" FOLLOW_SYMLINK_CHAIN)
    endif()
  endforeach()
endfunction()

# All but the C and C++ runtimes, which must be the system's own.
function(bundle_libraries)
  find_binaries(binaries)
  file(GET_RUNTIME_DEPENDENCIES LIBRARIES ${binaries} RESOLVED_DEPENDENCIES_VAR libraries
       PRE_EXCLUDE_REGEXES "^ld-linux" "^lib(c|m|dl|rt|pthread|gcc_s|stdc\\+\\+)\\.so")
  file(MAKE_DIRECTORY "${prefix}/${CPACK_FURROW_BUNDLED_DIR}")
  foreach(library IN LISTS libraries)
    cmake_path(IS_PREFIX prefix "${library}" NORMALIZE is_installed)
    if(NOT is_installed)
      cmake_path(GET library FILENAME name)
      file(COPY_FILE "${library}" "${prefix}/${CPACK_FURROW_BUNDLED_DIR}/${name}")
      bundle_licence("${library}")
    endif()
  endforeach()
endfunction()

if(CPACK_GENERATOR STREQUAL DEB)
  find_debian_dependencies(CPACK_DEBIAN_PACKAGE_DEPENDS)
  follow_debian_policy()
else()
  bundle_libraries()
endif()
