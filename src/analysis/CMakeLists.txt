furrow_part(
  analysis
  SOURCES details.cpp durations.cpp roles.cpp summary.cpp
          diff/calls.cpp diff/change.cpp diff/diff.cpp diff/matching.cpp diff/names.cpp
          diff/profile.cpp diff/warnings.cpp
  USES furrow_trace)
