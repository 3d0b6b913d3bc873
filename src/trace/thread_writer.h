#pragma once

#include <array>
#include <cstdint>
#include <limits>
#include <string>
#include <vector>

#include "model/operations.h"
#include "trace/stream_writer.h"

namespace furrow::trace {

// Gathers one thread's events into chunks that each stand alone: a chunk lists the names that it
// uses, and the ranges that were open when it began. A time earlier than the previous event's is
// taken as equal to it.
class ThreadWriter {
 public:
  using Args = std::array<uint64_t, kMaxArgs>;

  // What an event is. Kept by the caller, so that a repeated one needs no look-up.
  class Name {
   public:
    Name() = default;
    Name(Operation operation, std::string text);

    [[nodiscard]] Operation operation() const { return operation_; }
    [[nodiscard]] Shape shape() const { return shape_; }
    [[nodiscard]] Domain domain() const { return domain_; }
    [[nodiscard]] size_t arg_count() const { return arg_count_; }

   private:
    friend class ThreadWriter;
    uint64_t generation_ = 0;  // of the chunk in which `label_` holds
    uint32_t label_ = 0;
    Operation operation_{};
    Shape shape_{};
    Domain domain_{};
    uint8_t arg_count_ = 0;
    std::string text_;
  };

  ThreadWriter(StreamWriter& stream, const Origin& origin);

  void begin(Name& name, Ticks time, const Args& args) {
    add(name, time);
    open_.push_back({last_, name.label_, name.domain_, name.arg_count_});
    if (name.arg_count_ == 0) return;
    add_args(name, args);
    open_args_.insert(open_args_.end(), args.begin(), args.begin() + name.arg_count_);
  }

  // Ends the domain's innermost range, which must exist.
  void end(Domain domain, Ticks time) {
    advance(time);
    const Open& innermost = open_.back();
    if (innermost.domain != domain) [[unlikely]] {
      end_buried(domain);
      return;
    }
    codes_[events_++] = kEndInnermost;
    if (innermost.arg_count != 0) open_args_.resize(open_args_.size() - innermost.arg_count);
    open_.pop_back();
  }

  void start(Name& name, Ticks time, uint64_t id, const Args& args);
  void stop(Domain domain, Ticks time, uint64_t id);
  void mark(Name& name, Ticks time, const Args& args);

  // Writes what has gathered, if anything.
  void flush();
  // Also gives the buffers back, for a thread that may stay quiet.
  void flush_and_shrink();

  [[nodiscard]] const Origin& origin() const { return origin_; }
  [[nodiscard]] Ticks last_time() const { return last_; }
  [[nodiscard]] size_t buffer_bytes() const;

 private:
  struct Label {
    Operation operation;
    std::string text;
    Args previous_args{};
  };

  struct Open {
    Ticks start;
    uint32_t label;
    Domain domain;
    uint8_t arg_count;
  };

  // Stores the next event's time, and makes room for its code.
  void advance(Ticks time) {
    time = std::max(time, last_);
    if (events_ == room_ || time - last_ > std::numeric_limits<uint32_t>::max()) [[unlikely]] {
      make_room(time);
    }
    deltas_[events_] = static_cast<uint32_t>(time - last_);
    last_ = time;
  }

  void add(Name& name, Ticks time) {
    advance(time);
    if (name.generation_ != generation_) [[unlikely]] {
      add_label(name);
    }
    codes_[events_++] = kFirstLabel + name.label_;
  }

  void make_room(Ticks time);
  void begin_chunk(Ticks time);
  void add_label(Name& name);
  void add_args(const Name& name, const Args& args);
  void add_word(uint64_t word);
  void add_span_key(Domain domain, uint64_t id);
  void end_buried(Domain domain);
  void write_dictionary(PayloadWriter& out) const;

  StreamWriter& stream_;
  Origin origin_;
  std::vector<Open> open_;
  std::vector<uint64_t> open_args_;
  Ticks last_ = 0;

  // The chunk that is being gathered.
  uint64_t generation_ = 0;
  size_t events_ = 0;
  size_t room_ = 0;
  size_t label_bytes_ = 0;
  size_t carried_count_ = 0;
  Ticks first_ = 0;
  uint16_t flags_ = 0;
  uint64_t previous_span_key_ = 0;
  std::vector<Label> labels_;
  PayloadWriter carried_;
  std::vector<uint32_t> codes_;
  std::vector<uint32_t> deltas_;
  std::vector<uint32_t> low_words_;
  std::vector<uint32_t> high_words_;
};

}  // namespace furrow::trace
