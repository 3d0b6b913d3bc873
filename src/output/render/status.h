#pragma once

#include <array>

#include "analysis/diagnose/diagnosis.h"
#include "analysis/thread_status.h"
#include "output/output.h"

namespace furrow::output {

struct Status {
  enum class State : uint8_t { kRecording, kEnded, kCutOff };

  State state{};
  std::vector<analysis::ThreadStatus> threads;
  std::vector<analysis::Finding> hangs{};
};

void write_status_text(const trace::Trace& trace, const Status& status, Output& output);
void write_status_json(const trace::Trace& trace, const Status& status, Output& output);

inline constexpr std::array kStatusFormats = {Format{"text", write_status_text},
                                              Format{"json", write_status_json}};

}  // namespace furrow::output
