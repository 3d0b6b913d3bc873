#pragma once

#include <string>
#include <vector>

#include "analysis/diagnosis.h"

namespace furrow::analysis::deadlock {

// A Finding in the making, in a form that can go to another reader.
struct Verdict {
  bool is_deadlock = false;
  std::string where;
  std::string within;
  std::string waits_in;
  uint64_t lost_ns = 0;
  uint64_t thread_ns = 0;
  std::vector<std::string> evidence;
  std::string doubt;
  std::string advice;
  Moment example;
  std::vector<uint32_t> ranks;
  std::vector<const trace::Thread*> threads;  // all that it tells of
};

template <typename Visit>
void fields(Verdict& of, Visit& visit) {
  visit(of.is_deadlock, of.where, of.within, of.waits_in, of.lost_ns, of.thread_ns, of.evidence,
        of.doubt, of.advice, of.example, of.ranks, of.threads);
}

}  // namespace furrow::analysis::deadlock
