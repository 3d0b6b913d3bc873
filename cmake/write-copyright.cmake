# Gathers Furrow's licence and those of the libraries that are compiled into it.
#   cmake -DLICENSE=file -DPAGE=page.html -DOUTPUT=file -P write-copyright.cmake
file(READ "${LICENSE}" text)

file(READ "${PAGE}" page)
if(NOT page MATCHES "<!-- This page includes these libraries\\.(.*)")
  message(FATAL_ERROR "${PAGE} does not list the licences of its libraries")
endif()
string(FIND "${CMAKE_MATCH_1}" "-->" end)
string(SUBSTRING "${CMAKE_MATCH_1}" 0 ${end} licences)
string(APPEND text "\n\n==== The report's page includes these libraries.${licences}")

foreach(library libcereal libcli11 libfmt libiberty libprotozero libutfcpp libxxhash rapidjson)
  string(APPEND text "\n\n==== Furrow includes code from ${library}.\n\n")
  set(notice /usr/share/doc/${library}-dev/copyright)
  if(EXISTS ${notice})
    file(READ ${notice} licence)
    string(APPEND text "${licence}")
  else()
    string(APPEND text "Its licence comes with the copy that Furrow was built against.\n")
  endif()
endforeach()
file(WRITE "${OUTPUT}" "${text}")
