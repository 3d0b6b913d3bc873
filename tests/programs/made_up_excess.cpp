// made_up_excess FOLDER WHAT writes a trace with one sound range, and a chunk with right checksums
// that asks for more than a reader gives.
#include <string>

#include "trace/format/folder.h"
#include "trace/format/limits.h"
#include "trace/write/thread_writer.h"

namespace {

using namespace furrow;
using namespace furrow::trace;

constexpr uint64_t kHuge = uint64_t{1} << 36;

std::string dictionary(const std::string& name, size_t open_ranges) {
  PayloadWriter out;
  out.number(1).text("roctx").text("roctxRangePushA").text("").number(0).number(0);
  out.number(1).number(0).text(name).number(open_ranges);
  out.raw(std::string(2 * open_ranges, '\0'));
  return std::string(out.bytes());
}

}  // namespace

int main(int count, char** words) {
  if (count != 3) return 2;
  const std::string what = words[2];
  StreamWriter stream(create_trace(words[1], false));
  stream.run({"excess"}, "host", 0, 0);
  stream.clock({0, 0}, {1000, 1000});

  ThreadWriter writer(stream, {1, 1, 1, 1});
  ThreadWriter::Name sound(operation("roctxRangePushA"), "sound");
  writer.begin(sound, 10, {});
  writer.end(sound.stack(), 20);
  writer.flush();

  ChunkHeader header;
  header.kind = what == "notice" ? ChunkKind::kNotice : ChunkKind::kEvents;
  header.origin = {1, what == "threads" ? kMostThreads + 1 : 2, 1, 2};
  header.events = 1;
  PayloadWriter payload;
  if (what == "notice") payload.raw(std::string(kMostOtherPayloadBytes + 1, '\0'));
  if (what == "dictionary") payload.number(kHuge).text("");
  const std::string name(what == "name" ? kMostStoredNameBytes + 1 : 1, 'n');
  stream.encoder().block(dictionary(name, what == "depth" ? 8 * kMostOpenRanges : 0),
                         ColumnEncoder::Content::kRepetitive, payload);
  payload.number(what == "events" ? kHuge : 0).number(0);  // a column of zeros takes no room
  payload.number(0).number(0).number(kHuge).number(0);
  stream.append(header, payload.bytes());
  stream.end({}, 1000);
}
