# Copies libparquet and what it needs of the conda environment FROM into TO/arrow, and their
# packages' licences into TO/licenses. Conda's libraries find one another through $ORIGIN.
cmake_minimum_required(VERSION 3.25)
file(REAL_PATH "${FROM}" FROM)
file(REMOVE_RECURSE "${TO}/arrow" "${TO}/licenses")
file(MAKE_DIRECTORY "${TO}/arrow")

file(GLOB parquet "${FROM}/lib/libparquet.so.*")
list(GET parquet 0 parquet) # the shortest name, by which programs ask for it
file(GET_RUNTIME_DEPENDENCIES LIBRARIES "${parquet}" RESOLVED_DEPENDENCIES_VAR needed
     PRE_EXCLUDE_REGEXES "^(ld-linux|lib(c|m|dl|rt|pthread|resolv)\\.so)" CONFLICTING_DEPENDENCIES_PREFIX same)
foreach(name IN LISTS same_FILENAMES) # one file, reached by several paths
  list(APPEND needed "${FROM}/lib/${name}")
endforeach()

file(GLOB packages "${FROM}/conda-meta/*.json")
foreach(package IN LISTS packages)
  file(READ "${package}" record)
  string(JSON unpacked ERROR_VARIABLE ignored GET "${record}" extracted_package_dir)
  string(JSON files GET "${record}" files)
  foreach(library IN LISTS parquet needed)
    cmake_path(GET library FILENAME name)
    string(FIND "${files}" "\"lib/${name}\"" at)
    if(at EQUAL -1)
      continue()
    endif()
    if(EXISTS "${unpacked}/lib/${name}")
      set(library "${unpacked}/lib/${name}") # which has no path of the environment written into it
    endif()
    execute_process(COMMAND "${STRIP}" -o "${TO}/arrow/${name}" "${library}" COMMAND_ERROR_IS_FATAL ANY)

    cmake_path(GET package STEM LAST_ONLY release)
    string(JSON license GET "${record}" license)
    file(WRITE "${TO}/licenses/${release}/SPDX" "${license}\n")
    if(EXISTS "${unpacked}/info/licenses")
      file(COPY "${unpacked}/info/licenses/" DESTINATION "${TO}/licenses/${release}")
    endif()
  endforeach()
endforeach()
