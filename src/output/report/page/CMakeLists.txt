find_program(FURROW_NODE NAMES node nodejs)
if(NOT FURROW_NODE)
  message(FATAL_ERROR "The report's page is built with Node.js 18 or later. Run scripts/setup.")
endif()

# scripts/setup leaves npm's packages beside the sources. Failing that, the build gets its own.
set(manifests ${PROJECT_SOURCE_DIR}/package.json ${PROJECT_SOURCE_DIR}/package-lock.json)
set(packages ${PROJECT_SOURCE_DIR}/node_modules)
if(NOT EXISTS ${packages}/.package-lock.json)
  find_program(FURROW_NPM npm)
  if(NOT FURROW_NPM)
    message(FATAL_ERROR "The report's page needs packages from npm, which is not installed. "
                        "Run scripts/setup.")
  endif()
  set(packages ${CMAKE_CURRENT_BINARY_DIR}/node_modules)
  add_custom_command(
    OUTPUT ${packages}/.package-lock.json
    COMMAND ${CMAKE_COMMAND} -E copy ${manifests} .
    COMMAND ${FURROW_NPM} ci --omit=dev --ignore-scripts --no-audit --no-fund --loglevel=error
    DEPENDS ${manifests}
    COMMENT "Installing the page's packages from npm"
    VERBATIM)
endif()

set(html ${CMAKE_CURRENT_BINARY_DIR}/page.html)
file(GLOB_RECURSE sources CONFIGURE_DEPENDS src/*)
add_custom_command(
  OUTPUT ${html}
  COMMAND ${FURROW_NODE} ${CMAKE_CURRENT_SOURCE_DIR}/bundle.mjs ${packages} ${html}
  DEPENDS bundle.mjs ${sources} ${packages}/.package-lock.json
  COMMENT "Bundling the report's page"
  VERBATIM)

furrow_part(page SOURCES page.cpp ${html})
set_source_files_properties(page.cpp PROPERTIES OBJECT_DEPENDS ${html} COMPILE_DEFINITIONS
                                                FURROW_PAGE_HTML="${html}")
