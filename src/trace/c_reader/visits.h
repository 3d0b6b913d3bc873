#pragma once

#include <furrow/reader.h>

#include <span>
#include <vector>

#include "trace/read/null_consumer.h"
#include "trace/read/trace.h"

namespace furrow::reader {

static_assert(FURROW_ARG_UNSIGNED == static_cast<int>(ArgType::kUnsigned) &&
              FURROW_ARG_SIGNED == static_cast<int>(ArgType::kSigned) &&
              FURROW_ARG_ADDRESS == static_cast<int>(ArgType::kAddress) &&
              FURROW_ARG_LINK == static_cast<int>(ArgType::kLink) &&
              FURROW_ARG_REAL == static_cast<int>(ArgType::kReal));

// Thrown through the replay, whose loop over events is then spared a test.
struct Stopped {};

// A Consumer that shows each event to the caller's visitor.
class Visits : public trace::NullConsumer {
 public:
  Visits(std::span<const furrow_track> tracks, furrow_visitor visit, void* user)
      : tracks_(tracks), visit_(visit), user_(user) {}

  void end(const trace::Thread& thread, const trace::Range& range, trace::Ending ending,
           size_t depth) {
    show(FURROW_EVENT_RANGE, thread, range, ending, range.self_ns, static_cast<int64_t>(depth));
  }
  void span(const trace::Thread& thread, const trace::Event& span, trace::Ending ending) {
    show(FURROW_EVENT_RANGE, thread, span, ending, ending.ns - span.start_ns);
  }
  void mark(const trace::Thread& thread, const trace::Event& mark) {
    show(FURROW_EVENT_MARK, thread, mark, {mark.start_ns});
  }
  void counter(const trace::Thread& thread, const trace::Event& sample) {
    show(FURROW_EVENT_COUNTER, thread, sample, {sample.start_ns});
  }

 private:
  void gather_details(const trace::Event& event, bool is_unfinished) {
    const trace::Label& label = *event.label;
    tags_.clear();
    for (const auto& [key, value] : label.tags) tags_.push_back({key.c_str(), value.c_str()});

    args_.clear();
    const size_t known = label.arg_count - (is_unfinished && label.has_result ? 1 : 0);
    for (size_t at = 0; at < known; ++at) {
      if (at == label.correlation_at) continue;
      const auto& [name, type] = label.operation->args[at];
      args_.push_back({name.c_str(), {event.args[at]}, static_cast<int32_t>(type)});
    }
  }

  void show(int32_t type, const trace::Thread& thread, const trace::Event& event,
            trace::Ending ending, uint64_t self_ns = 0, int64_t depth = -1) {
    gather_details(event, ending.unfinished);
    const trace::OperationInfo& operation = *event.label->operation;
    const furrow_event shown{.size = sizeof shown,
                             .track = &tracks_[thread.index],
                             .domain = operation.domain.c_str(),
                             .name = event.label->name.c_str(),
                             .op = operation.op.c_str(),
                             .kind = operation.kind.c_str(),
                             .start_ns = event.start_ns,
                             .end_ns = ending.ns,
                             .self_ns = self_ns,
                             .correlation = event.correlation(),
                             .tags = tags_.data(),
                             .tag_count = tags_.size(),
                             .args = args_.data(),
                             .arg_count = args_.size(),
                             .depth = depth,
                             .type = type,
                             .unfinished = ending.unfinished};
    if (!visit_(&shown, user_)) throw Stopped{};
  }

  std::span<const furrow_track> tracks_;
  furrow_visitor visit_;
  void* user_;
  std::vector<furrow_tag> tags_;
  std::vector<furrow_arg> args_;
};

}  // namespace furrow::reader
