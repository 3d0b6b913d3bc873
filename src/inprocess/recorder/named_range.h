#pragma once

#include "inprocess/recorder/quick.h"
#include "inprocess/recorder/recorder.h"

namespace furrow::recorder {

// Begins a range that has nothing but a name, once `quick_begin` has failed. `on_recall` gets the
// name's tag if the thread knows the name by its address.
template <typename OnRecall>
[[gnu::always_inline]] inline void begin_named_range(uint32_t listeners, Domain domain,
                                                     Operation operation, const char* name,
                                                     Style style, OnRecall on_recall) {
  const auto recall = [=](NameCache& names) {
    const ring::Word tag = names.recall(name, style);
    if (tag == 0) return names.recall_by_content(operation, name, style);
    on_recall(names, tag);
    return tag;
  };
  if (!checked_begin(listeners, stack_of(domain), recall))
    Recorder(domain).begin_and_remember(operation, name, style);
}

}  // namespace furrow::recorder
