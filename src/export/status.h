#pragma once

#include <array>
#include <string_view>

#include "analysis/diagnosis.h"
#include "analysis/whereabouts.h"
#include "export/output.h"

namespace furrow::exporting {

struct Status {
  enum class State : uint8_t { kRecording, kEnded, kCutOff };

  State state{};
  std::vector<analysis::Whereabouts> threads;
  std::vector<analysis::Finding> hangs{};
};

void write_status_text(const trace::Trace& trace, const Status& status, Output& output);
void write_status_json(const trace::Trace& trace, const Status& status, Output& output);

struct StatusFormat {
  std::string_view name;
  void (*write)(const trace::Trace&, const Status&, Output&);
};

inline constexpr std::array kStatusFormats = {StatusFormat{"text", write_status_text},
                                              StatusFormat{"json", write_status_json}};

}  // namespace furrow::exporting
