#include "trace/read/call_stacks.h"

#include "trace/format/chunk_scanner.h"
#include "trace/format/columns.h"
#include "trace/format/label_text.h"

namespace furrow::trace {

CallStacks::CallStacks(const Stream& stream) {
  ColumnDecoder decoder;
  for (ChunkScanner scanner(stream.path, stream.bytes); scanner.next();) {
    const ChunkKind kind = scanner.header().kind;
    if (kind != ChunkKind::kFrames && kind != ChunkKind::kStacks) continue;
    try {
      PayloadReader in(scanner.payload());
      auto number = static_cast<uint32_t>(in.number());
      for (PayloadReader block(decoder.block(in, kMostOtherPayloadBytes)); !block.is_at_end();
           ++number) {
        if (kind == ChunkKind::kFrames) {
          Label frame;
          read_label_text(block.text(), frame);
          frames_[FrameId{number}] = frame.place ? *frame.place : Place();
        } else {
          PayloadReader entry(block.text());
          // Callers have lower numbers, so no stack leads back to itself.
          const auto callers = static_cast<CallStackId>(entry.number_below(number));
          stacks_[CallStackId{number}] = {callers, static_cast<FrameId>(entry.number())};
        }
      }
    } catch (const Malformed&) {
      continue;  // the stacks that need it are cut
    }
  }
}

CallStacks::Top CallStacks::top_of(CallStackId stack) const {
  const auto entry = stacks_.find(stack);
  const auto frame = entry == stacks_.end() ? frames_.end() : frames_.find(entry->second.second);
  if (frame == frames_.end()) return {&cut_, {}};
  return {&frame->second, entry->second.first};
}

std::vector<const Place*> CallStacks::frames_of(CallStackId stack) const {
  std::vector<const Place*> places;
  while (stack != CallStackId{}) {
    const Top top = top_of(stack);
    places.push_back(top.place);
    stack = top.callers;
  }
  return places;
}

}  // namespace furrow::trace
