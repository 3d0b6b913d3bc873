#pragma once

#include <array>
#include <cstdint>
#include <limits>
#include <span>
#include <string>
#include <vector>

#include "common/model/operations.h"
#include "trace/write/stored_operation.h"
#include "trace/write/stream_writer.h"

namespace furrow::trace {

// Gathers one thread's events into chunks that each stand alone: a chunk lists the names that it
// uses, and the ranges that were open when it began. A time earlier than the previous event's is
// taken as equal to it.
class ThreadWriter {
 public:
  using Args = std::array<uint64_t, kMaxArgs>;

  // As many arguments as the event's operation has.
  class Words {
   public:
    Words() = default;
    Words(const uint64_t* words) : words_(words) {}
    Words(const Args& args) : words_(args.data()) {}
    uint64_t operator[](size_t at) const { return words_[at]; }

   private:
    static constexpr Args kZeros{};
    const uint64_t* words_ = kZeros.data();
  };

  // What an event is. Kept by the caller, so that a repeated one needs no look-up.
  class Name {
   public:
    Name() = default;
    // The text may have tags.
    Name(const StoredOperation& stored, std::string text);
    Name(Operation operation, std::string text)
        : Name(StoredOperation::of(operation), std::move(text)) {
      operation_ = operation;
    }
    Name(Operation operation, std::string text, Stack stack) : Name(operation, std::move(text)) {
      stack_ = stack;
    }

    Name(const StoredOperation& stored, std::string text, Stack stack)
        : Name(stored, std::move(text)) {
      stack_ = stack;
    }

    // The table's first row, if it is none of the table's.
    [[nodiscard]] Operation operation() const { return operation_; }
    [[nodiscard]] size_t given_arg_count() const { return given_arg_count_; }  // all but a result
    [[nodiscard]] std::string_view text() const { return text_; }
    [[nodiscard]] Shape shape() const { return shape_; }
    [[nodiscard]] Role role() const { return role_; }
    [[nodiscard]] Stack stack() const { return stack_; }
    [[nodiscard]] size_t arg_count() const { return arg_count_; }

    void serialize(auto& archive) {
      archive(operation_, shape_, role_, stack_, arg_count_, given_arg_count_, text_);
      StoredOperation::keep(archive, stored_);
    }

   private:
    friend class ThreadWriter;
    uint64_t generation_ = 0;        // of the chunk in which `label_` holds
    uint64_t plain_generation_ = 0;  // the same, for a range with no arguments
    uint32_t label_ = 0;
    Operation operation_{};
    Shape shape_{};
    Role role_{};
    Stack stack_{};
    uint8_t arg_count_ = 0;
    uint8_t given_arg_count_ = 0;
    uint32_t previous_args_ = 0;  // their place in the writer's, while `label_` holds
    const StoredOperation* stored_ = nullptr;
    std::string text_;
  };

  // Takes a run of the commonest events with all its state in registers: ranges and marks whose
  // names the chunk has, and the ends of those same ranges. Each call does all or nothing. The
  // writer must be left alone until `finish`.
  class Burst {
   public:
    struct Begun {
      const Name* name;
      Ticks start;
      const uint64_t* args;  // if it has any
    };
    using Begins = std::array<Begun, 64>;

    // The stack is the caller's, or the compiler would keep all of this object in memory.
    Burst(ThreadWriter& writer, Begins& stack)
        : writer_(writer),
          generation_(writer.generation_),
          last_(writer.last_),
          code_(writer.codes_.data() + writer.events_),
          delta_(writer.deltas_.data() + writer.events_),
          stack_(stack) {}

    // How many events the caller may give at most.
    [[nodiscard]] size_t room() const { return writer_.room_ - writer_.events_; }

    bool begin(const Name& name, Ticks time) {
      if (name.plain_generation_ != generation_ || depth_ == stack_.size() ||
          !add(kFirstLabel + name.label_, time)) [[unlikely]] {
        return false;
      }
      stack_[depth_].name = &name;
      stack_[depth_++].start = time;
      return true;
    }

    bool end(size_t stack, Ticks time) {
      if (depth_ == 0 || index_of(stack_[depth_ - 1].name->stack_) != stack ||
          !add(kEndInnermost, time)) [[unlikely]] {
        return false;
      }
      --depth_;
      return true;
    }

    // After `end`.
    [[nodiscard]] const Begun& ended() const { return stack_[depth_]; }

    // The arguments must stay until `finish`. A result is 0.
    bool begin(const Name& name, Ticks time, const uint64_t* args) {
      if (depth_ == stack_.size() || !mark(name, time, args)) return false;
      stack_[depth_++] = {&name, time, args};
      return true;
    }

    bool mark(const Name& name, Ticks time, const uint64_t* args) {
      if (name.generation_ != generation_ || !add(kFirstLabel + name.label_, time)) return false;
      writer_.add_args(name, args, name.given_arg_count());
      return true;
    }

    // Returns the ranges that it leaves open.
    std::span<const Begun> finish() {
      const std::span<const Begun> open(stack_.data(), depth_);
      writer_.resume(static_cast<size_t>(code_ - writer_.codes_.data()), last_, open);
      return open;
    }

   private:
    bool add(uint32_t code, Ticks time) {
      if (time - last_ > kLongestDelta) return false;
      *code_++ = code;
      *delta_++ = static_cast<uint32_t>(time - last_);
      last_ = time;
      return true;
    }

    ThreadWriter& writer_;
    uint64_t generation_;
    Ticks last_;
    uint32_t* code_;
    uint32_t* delta_;
    Begins& stack_;
    size_t depth_ = 0;
  };

  ThreadWriter(StreamWriter& stream, const Origin& origin);

  void begin(Name& name, Ticks time, Words args);
  // Ends the stack's innermost range, which must exist.
  void end(Stack stack, Ticks time);
  // Just before that.
  void set_result(Stack stack, Ticks time, uint64_t result);
  void start(Name& name, Ticks time, uint64_t id, Words args);
  void stop(Domain domain, Ticks time, uint64_t id);
  void interval(Name& name, Ticks time, Ticks start, Ticks end, Words args);
  // For counters too.
  void mark(Name& name, Ticks time, Words args);

  // Writes what has gathered, if anything.
  void flush();
  // Also gives the buffers back, for a thread that may stay quiet.
  void flush_and_shrink();

  [[nodiscard]] const Origin& origin() const { return origin_; }
  [[nodiscard]] size_t buffer_bytes() const;
  [[nodiscard]] Ticks last() const { return last_; }
  [[nodiscard]] size_t depth() const { return open_.size(); }
  [[nodiscard]] bool has_events() const { return generation_ != 0; }
  // The tags of work that is launched now: its annotation and its operators. They are valid until
  // the next call.
  std::string_view launch_tags();

  // After a flush, so that another process can go on.
  void serialize(auto& archive) {
    archive(origin_, open_, open_args_, last_, generation_, labels_);
  }

 private:
  struct Open {
    void serialize(auto& archive) { archive(start, label, stack, arg_count); }

    Ticks start;
    uint32_t label;
    Stack stack;
    uint8_t arg_count;
  };

  static constexpr Ticks kLongestDelta = std::numeric_limits<uint32_t>::max();

  void resume(size_t events, Ticks last, std::span<const Burst::Begun> begun);
  void advance(Ticks time);
  void add(Name& name, Ticks time);
  void make_room(Ticks time);
  void begin_chunk(Ticks time);
  void add_label(Name& name);
  // Those beyond `count` are 0.
  void add_args(const Name& name, Words args, size_t count);
  void add_args(const Name& name, Words args) { add_args(name, args, name.arg_count_); }
  void make_room_for_words(size_t count);
  void add_word(uint64_t word);
  void add_span_key(Domain domain, uint64_t id);
  void write_dictionary(PayloadWriter& out) const;

  StreamWriter& stream_;
  Origin origin_;
  std::vector<Open> open_;
  std::vector<uint64_t> open_args_;
  Ticks last_ = 0;
  std::string launch_tags_;

  // The chunk that is being gathered.
  uint64_t generation_ = 0;
  size_t events_ = 0;
  size_t room_ = 0;
  size_t label_bytes_ = 0;
  size_t carried_count_ = 0;
  Ticks first_ = 0;
  uint16_t flags_ = 0;
  uint64_t previous_span_key_ = 0;
  std::vector<StoredLabel> labels_;
  std::vector<uint64_t> previous_args_;
  Name result_{operation("result"), ""};
  PayloadWriter carried_;
  std::vector<uint32_t> codes_;
  std::vector<uint32_t> deltas_;
  size_t words_ = 0;
  std::vector<uint32_t> low_words_;
  std::vector<uint32_t> high_words_;
};

}  // namespace furrow::trace
