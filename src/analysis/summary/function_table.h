// What a call tree says of each function.
#pragma once

#include <string>
#include <vector>

#include "analysis/call_tree.h"

namespace furrow::analysis {

// Every list is in order of CPU time and then of blocked time, unless it says otherwise. Only
// `Times::idle` has the waits of idle threads: see thread_profile.h.
struct FunctionTable {
  // The time in the calls from one function to another. Calls inside such a call add nothing.
  struct Call {
    size_t other;  // in `rows`
    StateTimes times;
  };

  struct Times {
    [[nodiscard]] StateTimes with_idle() const { return StateTimes(total) += idle; }

    StateTimes self{};
    StateTimes total{};
    StateTimes idle{};  // a further part of the total
  };

  struct Row : Times {
    Function function;
    bool is_inlined = true;       // wherever it was seen
    uint64_t python_self_ns = 0;  // on the CPU as the innermost Python frame
    std::vector<Call> callers{};
    std::vector<Call> callees{};
  };

  // CPU time in a line of the program's, with that in the system's and the runtimes' code below it.
  struct Line {
    size_t row;
    std::string source;  // "a.c:42"
    uint64_t cpu_ns;
  };

  // Time that was blocked or spinning, at the innermost named frame that is the program's.
  struct Wait {
    size_t row;
    std::string source;  // may be empty
    std::string call;    // the function that it waited in, if that is not the program's
    trace::ThreadState state;
    uint64_t ns;
  };

  struct Branch : Times {
    size_t row;
    uint32_t depth;
  };

  // These take most of the time and memory, and are empty unless they are asked for.
  struct Extras {
    bool calls = false;
    bool tree = false;
  };

  // `idle` has the waits of idle threads, and `active` all other time.
  FunctionTable(const CallTree& active, const CallTree& idle, Extras extras);

  std::vector<Row> rows;  // by self time, and then by total time
  std::vector<Line> lines;
  std::vector<Wait> waits;   // by time
  std::vector<Branch> tree;  // in pre-order
};

}  // namespace furrow::analysis
