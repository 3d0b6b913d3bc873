# Each file in findings/kinds is a kind of finding, of the same name.
file(GLOB kind_files CONFIGURE_DEPENDS findings/kinds/*.cpp)
list(TRANSFORM kind_files REPLACE ".*/(.*)\\.cpp" "X(\\1)" OUTPUT_VARIABLE kinds)
list(JOIN kinds " " kinds)
file(CONFIGURE OUTPUT ${PROJECT_BINARY_DIR}/private/generated/finding_kinds.h
     CONTENT "#pragma once\n#define FURROW_FINDING_KINDS(X) ${kinds}\n")

furrow_part(
  analysis
  SOURCES details.cpp diagnosis.cpp durations.cpp roles.cpp whereabouts.cpp summary.cpp summary_nodes.cpp
          exact_sum.cpp summary_overlaps.cpp summary_packing.cpp summary_ranks.cpp summary_tally.cpp
          findings/findings.cpp findings/late_ranks.cpp findings/latecomers.cpp ${kind_files}
          findings/extra_work.cpp overhead.cpp verdict.cpp
          ledger/bookkeeper.cpp ledger/device_keeper.cpp ledger/efficiency.cpp ledger/ledger.cpp ledger/plan.cpp ledger/rhythm.cpp
          ledger/loss.cpp ledger/pooling.cpp ledger/steps.cpp ledger/sweep.cpp
          ranks/activities.cpp ranks/bins.cpp ranks/causes.cpp ranks/closing.cpp ranks/job_ledger.cpp
          ranks/job_report.cpp ranks/matching.cpp ranks/rank_keeper.cpp ranks/roster.cpp
          deadlock/hangs.cpp deadlock/job_waits.cpp deadlock/lock_waits.cpp deadlock/standing.cpp
          deadlock/wait_graph.cpp deadlock/wording.cpp
          diff/calls.cpp diff/change.cpp diff/clock.cpp diff/diff.cpp diff/matching.cpp diff/names.cpp
          diff/periods.cpp diff/profile.cpp diff/repeats.cpp diff/step.cpp diff/warnings.cpp
  USES furrow_cluster furrow_trace)
