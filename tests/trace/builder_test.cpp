// What goes into the builder comes out of the reader.
#include <gmock/gmock.h>

#include "support/scratch_trace.h"
#include "trace/read/call_stacks.h"
#include "trace/read/event_chunk.h"
#include "trace/read/readers.h"

namespace furrow::testing {
namespace {

using ::testing::ElementsAre;
using ::testing::FieldsAre;
using trace::ChunkKind;
using trace::Place;

constexpr Operation kPush = operation("roctxRangePushA");

class Built : public ::testing::Test, protected ScratchTrace {
 protected:
  Built() { tick_in_nanoseconds(); }

  trace::Trace& open() {
    builder.finish({}, 1000);
    return trace_.emplace(folder);
  }

  std::vector<trace::Label> labels() {
    std::vector<trace::Label> all;
    for (trace::ChunkScanner scanner(open().streams[0].path); scanner.next();) {
      if (scanner.header().kind != ChunkKind::kEvents) continue;
      trace::EventChunk chunk;
      chunk.decode(scanner.header(), scanner.payload());
      std::ranges::copy(chunk.labels, std::back_inserter(all));
    }
    return all;
  }

  trace::ProcessBuilder& process = builder.process(7, {"made-up"}, 0);
  trace::Track& thread = process.thread(7);

 private:
  std::optional<trace::Trace> trace_;
};

std::vector<Place> places_of(const std::vector<const Place*>& frames) {
  std::vector<Place> places;
  places.reserve(frames.size());
  for (const Place* place : frames) places.push_back(*place);
  return places;
}

TEST_F(Built, RolesAndPlacesDoNotComeFromNames) {
  const Place place{"operator() (lambda)", "a (1).c", 42, "liba.so", 0x1a2b};
  std::string text = trace::label_text("nap", place);
  trace::add_tag(text, "color", "red");
  thread.range(builder.operation(
                   {Domain::kHip, Shape::kRange, "nap", "", Role::kLockWait, Detail::kOrdered}),
               text, 1, 2);
  thread.range(kPush, "mail @ f (a.c:1)", 3, 4);

  const auto all = labels();
  ASSERT_EQ(all.size(), 2U);
  EXPECT_EQ(all[0].role(), Role::kLockWait);
  EXPECT_EQ(all[0].detail(), Detail::kOrdered);
  EXPECT_EQ(all[0].name, "nap @ operator() (lambda) (a (1).c:42)");
  EXPECT_EQ(all[0].title(), "nap");
  ASSERT_NE(all[0].place, nullptr);
  EXPECT_EQ(*all[0].place, place);
  EXPECT_THAT(all[0].tags, ElementsAre(FieldsAre("color", "red")));
  EXPECT_EQ(all[1].place, nullptr);
}

TEST_F(Built, RangesThatDoNotNestOrComeLateKeepTheirTimes) {
  thread.range(kPush, "outer", 10, 50);
  thread.range(kPush, "inner", 20, 30);
  thread.range(kPush, "across", 40, 60);
  thread.range(kPush, "next", 50, 70);
  thread.range(kPush, "late", 5, 15);
  std::vector<std::tuple<std::string, uint64_t, uint64_t, Shape>> seen;
  for (const SeenEvent& event : read_events(open()))
    seen.emplace_back(event.name, event.start_ns, event.end_ns, event.shape);
  EXPECT_THAT(seen, ElementsAre(FieldsAre("late", 5, 15, Shape::kInterval),
                                FieldsAre("outer", 10, 50, Shape::kRange),
                                FieldsAre("inner", 20, 30, Shape::kRange),
                                FieldsAre("across", 40, 60, Shape::kInterval),
                                FieldsAre("next", 50, 70, Shape::kRange)));
}

TEST_F(Built, WorkThatOverlapsInOneQueueGetsALane) {
  process.devices.describe({0, 0, 0, "card"});
  for (const Ticks start : {10U, 15U, 30U})
    process.devices.kernel({{start, 0, 1, 0}, "_Z4axpyPfi", 0, 0, {}, {}, 0, 0}, start, start + 10,
                           7);
  trace::Trace& trace = open();
  std::vector<std::string> seen;
  for (const SeenEvent& event : read_events(trace)) {
    EXPECT_EQ(event.name, "axpy(float*, int)");
    seen.push_back(std::ranges::find(trace.threads, event.tid, &trace::Thread::tid)->name);
  }
  EXPECT_THAT(seen, ElementsAre("device 0 (card): queue 1", "device 0 (card): queue 1",
                                "device 0 (card): queue 1 (lane 2)"));
}

TEST_F(Built, AStackIsStoredOnceAndComesBackWhole) {
  const Place main{"main", "a.c", 3, "app", 0x10};
  const Place stripped{.module = "libm.so", .offset = 0x20};
  const auto root = builder.stack({}, builder.frame(main));
  builder.flush();
  auto deep = root;
  constexpr size_t kDepth = 70'000;  // more than one chunk holds
  for (size_t level = 0; level < kDepth; ++level)
    deep = builder.stack(deep, builder.frame(stripped));
  EXPECT_EQ(builder.stack({}, builder.frame(main)), root);
  const auto& sample = builder.operation({Domain::kUser, Shape::kMark, "sample", "u stack"});
  thread.mark(sample, "sample", 5, {static_cast<uint32_t>(deep)});

  trace::Trace& trace = open();
  const trace::CallStacks stacks(trace.streams[0]);
  const auto frames =
      stacks.frames_of(static_cast<trace::CallStackId>(read_events(trace).at(0).args.at(0)));
  std::vector<Place> expected(kDepth, stripped);
  expected.push_back(main);
  EXPECT_TRUE(places_of(frames) == expected);
  EXPECT_TRUE(trace.is_complete());
}

TEST_F(Built, AStackWhoseCallersAreLostIsCut) {
  const Place leaf{.function = "leaf"};
  const auto stack = builder.stack(builder.stack({}, trace::FrameId{99}), builder.frame(leaf));
  builder.flush();
  const auto endless = builder.stack(trace::CallStackId{3}, builder.frame(leaf));
  const trace::CallStacks stacks(open().streams[0]);
  EXPECT_THAT(places_of(stacks.frames_of(stack)), ElementsAre(leaf, Place::cut()));
  EXPECT_THAT(places_of(stacks.frames_of(endless)), ElementsAre(Place::cut()));
}

TEST_F(Built, APlaceOfWhichNothingIsKnownIsNone) {
  thread.range(kPush, std::string("name\0@new\0x", 11), 1, 2);
  const trace::Label label = labels().at(0);
  EXPECT_EQ(label.name, "name");
  EXPECT_EQ(label.place, nullptr);
}

TEST_F(Built, WhatALaterReleaseAddsIsPassedOver) {
  constexpr uint8_t kLater = 200;
  stream.append({.kind = static_cast<ChunkKind>(kLater)}, "a new kind of chunk");
  const trace::Origin origin{1, 9, 7, trace::kFirstTrackTid + 9};
  trace::PayloadWriter track;
  track.text("samples").number(kLater).number(0).number(0).text("a new field");
  stream.append({.kind = ChunkKind::kThread, .origin = origin}, track.bytes());

  trace::PayloadWriter dictionary;
  dictionary.number(1).text("new domain").text("op").text("").number(2);
  dictionary.number(1).text("new type").number(kLater);
  dictionary.number(1).number(0).text(std::string("name\0@function\0f\0@new\0x", 23)).number(0);
  dictionary.number(kLater).number(kLater).text("a new list");
  trace::PayloadWriter events;
  constexpr auto kContent = trace::ColumnEncoder::Content::kNoisy;
  stream.encoder().block(dictionary.bytes(), kContent, events);
  for (const uint32_t value : {trace::kFirstLabel, 0U, 10U, 0U, 1U})  // a fifth column is new
    stream.encoder().column({&value, 1}, kContent, events);
  stream.append({.kind = ChunkKind::kEvents, .origin = origin, .events = 1}, events.bytes());

  const trace::Label label = labels().at(0);
  EXPECT_EQ(label.role(), Role::kOther);
  EXPECT_EQ(label.detail(), Detail::kNone);
  EXPECT_EQ(label.operation->args.at(0).type, ArgType::kUnsigned);
  trace::Trace trace(folder);
  const SeenEvent event = read_events(trace).at(0);
  EXPECT_EQ(event.name, "name @ f");
  EXPECT_THAT(event.args, ElementsAre(5));
  EXPECT_EQ(trace.threads.at(0).name, "samples");
  EXPECT_TRUE(trace.is_complete());
}

}  // namespace
}  // namespace furrow::testing
