#include "output/export/otf2/timelines.h"

#include <bit>

#include "base/error.h"

namespace furrow::output::otf2 {

void Timeline::take_back_send(std::span<const uint64_t> values) {
  constexpr size_t kHeadWords = 2;
  size_t end = recent.size();
  for (size_t at = last_sends.size(); at-- > 0; end = last_sends[at]) {
    const size_t start = last_sends[at];
    if (!std::ranges::equal(values, std::span(recent).subspan(start + kHeadWords, values.size())))
      continue;
    recent.erase(recent.begin() + static_cast<ptrdiff_t>(start),
                 recent.begin() + static_cast<ptrdiff_t>(end));
    last_sends.erase(last_sends.begin() + static_cast<ptrdiff_t>(at));
    for (size_t& later : std::span(last_sends).subspan(at)) later -= end - start;
    --events;
    return;
  }
}

Timelines::Timelines(const Archive& archive, Definitions& definitions)
    : archive_(archive), definitions_(definitions), aside_(File::unnamed_in(archive.folder())) {
  if (!aside_) archive.fail(reason());
}

void Timelines::pass_on(Timeline& timeline) {
  if (timeline.writer == nullptr && writers_ < kMostWriters) {
    timeline.writer = OTF2_Archive_GetEvtWriter(archive_.get(), timeline.location);
    ++writers_;
  }
  if (timeline.writer != nullptr) {
    write(timeline, timeline.recent);
  } else {
    put_aside(timeline);
  }
  timeline.recent.clear();
}

void Timelines::put_aside(Timeline& timeline) {
  const std::string_view bytes(reinterpret_cast<const char*>(timeline.recent.data()),
                               timeline.recent.size() * sizeof(uint64_t));
  if (!aside_.write(bytes)) archive_.fail(reason());
  timeline.waiting.push_back({aside_bytes_, timeline.recent.size()});
  aside_bytes_ += bytes.size();
}

void Timelines::write_out(Timeline& timeline, Timeline& location,
                          std::optional<OTF2_StringRef> name) {
  if (location.writer == nullptr)
    location.writer = OTF2_Archive_GetEvtWriter(archive_.get(), location.location);
  recorded_on_ = name;
  std::vector<uint64_t> words;
  for (const Timeline::Block& block : timeline.waiting) {
    words.resize(block.words);
    const size_t bytes = block.words * sizeof(uint64_t);
    if (aside_.read_at(block.offset, {reinterpret_cast<char*>(words.data()), bytes}) != bytes)
      archive_.fail(reason());
    write(location, words);
  }
  write(location, timeline.recent);
}

void Timelines::close(Timeline& location) {
  OTF2_Archive_CloseEvtWriter(archive_.get(), std::exchange(location.writer, nullptr));
  // Readers expect this file, though all definitions are global.
  OTF2_Archive_CloseDefWriter(archive_.get(),
                              OTF2_Archive_GetDefWriter(archive_.get(), location.location));
}

void Timelines::attach(Attribute attribute, uint64_t bits) {
  OTF2_AttributeList_AddAttribute(attributes_.get(), attribute.id, attribute.type,
                                  std::bit_cast<OTF2_AttributeValue>(bits));
}

OTF2_AttributeList* Timelines::beyond_record(const Description& description,
                                             const uint64_t* values) {
  for (const auto& [id, text] : description.tags)
    OTF2_AttributeList_AddStringRef(attributes_.get(), id, text);
  for (const size_t at : description.beyond_record) attach(description.args[at], *values++);
  return attributes_.get();
}

const uint64_t* Timelines::write_enter(OTF2_EvtWriter* writer, uint64_t ns,
                                       const Description& description, const uint64_t* values) {
  for (const auto& [id, text] : description.tags)
    OTF2_AttributeList_AddStringRef(attributes_.get(), id, text);
  const size_t count = description.args.size() - (description.has_result ? 1 : 0);
  for (size_t at = 0; at < count; ++at) {
    if (at != description.correlation_at || values[at] != 0)
      attach(description.args[at], values[at]);
  }
  const bool is_plain = count == 0 && description.tags.empty() && !recorded_on_;
  if (recorded_on_) {
    OTF2_AttributeList_AddStringRef(attributes_.get(),
                                    definitions_.attribute("recorded on", OTF2_TYPE_STRING).id,
                                    *recorded_on_);
    recorded_on_.reset();
  }
  OTF2_EvtWriter_Enter(writer, is_plain ? nullptr : attributes_.get(), ns, description.id);
  return values + description.args.size();
}

void Timelines::write(const Timeline& timeline, std::span<const uint64_t> words) {
  for (const uint64_t* word = words.data(); word != words.data() + words.size();) {
    const uint64_t ns = *word++;
    const auto step = static_cast<Step>(static_cast<uint8_t>(*word));
    const Description& description = definitions_.description(*word++ >> kStepBits);
    const auto narrow = [&word](size_t at) { return static_cast<uint32_t>(word[at]); };
    const size_t more = description.beyond_record.size();
    switch (step) {
      case Step::kEnter: word = write_enter(timeline.writer, ns, description, word); break;
      case Step::kLeave: OTF2_EvtWriter_Leave(timeline.writer, nullptr, ns, description.id); break;
      case Step::kLeaveWithResult:
        attach(description.args.back(), *word++);
        OTF2_EvtWriter_Leave(timeline.writer, attributes_.get(), ns, description.id);
        break;
      case Step::kLeaveUnfinished:
        OTF2_AttributeList_AddUint8(attributes_.get(),
                                    definitions_.attribute("unfinished", OTF2_TYPE_UINT8).id, 1);
        OTF2_EvtWriter_Leave(timeline.writer, attributes_.get(), ns, description.id);
        break;
      case Step::kSend:
      case Step::kReceive:
        (step == Step::kSend ? OTF2_EvtWriter_MpiSend : OTF2_EvtWriter_MpiRecv)(
            timeline.writer, beyond_record(description, word + 4), ns, narrow(0), narrow(1),
            narrow(2), word[3]);
        word += 4 + more;
        break;
      case Step::kIsend:
      case Step::kIrecv:
        (step == Step::kIsend ? OTF2_EvtWriter_MpiIsend : OTF2_EvtWriter_MpiIrecv)(
            timeline.writer, beyond_record(description, word + 5), ns, narrow(0), narrow(1),
            narrow(2), word[3], word[4]);
        word += 5 + more;
        break;
      case Step::kIsendComplete:
        OTF2_EvtWriter_MpiIsendComplete(timeline.writer, nullptr, ns, *word++);
        break;
      case Step::kIrecvRequest:
        OTF2_EvtWriter_MpiIrecvRequest(timeline.writer, beyond_record(description, word + 1), ns,
                                       word[0]);
        word += 1 + more;
        break;
      case Step::kCancelled:
        OTF2_EvtWriter_MpiRequestCancelled(timeline.writer, nullptr, ns, *word++);
        break;
      case Step::kCollectiveBegin:
        OTF2_EvtWriter_MpiCollectiveBegin(timeline.writer, nullptr, ns);
        break;
      case Step::kCollectiveEnd:
        OTF2_EvtWriter_MpiCollectiveEnd(timeline.writer, beyond_record(description, word + 4), ns,
                                        description.collective, narrow(0), narrow(1), word[2],
                                        word[3]);
        word += 4 + more;
        break;
      case Step::kSample: {
        const auto value = std::bit_cast<OTF2_MetricValue>(*word++);
        const OTF2_MetricRef metric =
            definitions_.metric(description, timeline.location, timeline.group);
        OTF2_EvtWriter_Metric(timeline.writer, nullptr, ns, metric, 1, &description.args[0].type,
                              &value);
        break;
      }
    }
  }
}

}  // namespace furrow::output::otf2
