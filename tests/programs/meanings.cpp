// meanings TRACE [--by-name] lists each label's role and place, with tabs between the fields. With
// --by-name they are those that the label would get in a trace of format 4.
#include <fmt/core.h>

#include "trace/format/chunk_scanner.h"
#include "trace/format/folder.h"
#include "trace/read/event_chunk.h"
#include "trace/read/known_names.h"

int main(int count, char** words) {
  using namespace furrow::trace;
  EventChunk chunk;
  for (const auto& stream : list_streams(words[1])) {
    for (ChunkScanner scanner(stream); scanner.next();) {
      if (scanner.header().kind != ChunkKind::kEvents) continue;
      chunk.decode_dictionary(scanner.header(), scanner.payload());
      if (count > 2) {
        for (Label& label : chunk.labels) label.place.reset();
        infer_from_names(chunk.labels);
      }
      for (const Label& label : chunk.labels) {
        const OperationInfo& of = *label.operation;
        const Place place = label.place ? *label.place : Place();
        fmt::print("{}\t{}\t{}\t{}\t{}\t{}\t{}\t{}\t{}\n", of.domain, of.op, of.kind, label.name,
                   static_cast<int>(of.role), static_cast<int>(of.detail), label.title(),
                   place.function, place.source());
      }
    }
  }
}
