# Each file in findings/kinds is a kind of finding, of the same name.
file(GLOB kinds CONFIGURE_DEPENDS findings/kinds/*.cpp)
list(TRANSFORM kinds REPLACE ".*/(.*)\\.cpp" "X(\\1)")
list(JOIN kinds " " kinds)
file(CONFIGURE OUTPUT ${PROJECT_BINARY_DIR}/private/generated/finding_kinds.h
     CONTENT "#pragma once\n#define FURROW_FINDING_KINDS(X) ${kinds}\n")

furrow_part(diagnose FOLDERS account deadlock findings findings/kinds ranks samples training
            USES furrow_analysis)
