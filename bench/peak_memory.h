#pragma once

#include <fstream>
#include <string>

// Not from getrusage, whose figure starts at the parent's.
inline long peak_kib() {
  std::ifstream status("/proc/self/status");
  for (std::string word; status >> word;)
    if (word == "VmHWM:" && status >> word) return std::stol(word);
  return 0;
}
