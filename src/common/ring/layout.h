// A ring carries one thread's events from the traced process to the collector. It is a file in
// shared memory that both map: one page of header, then a power of two of 64-bit words, used as a
// circular queue with one writer and one reader. The thread appends a record of one or more words
// and then stores `head`, the count of all words that it has written. The collector reads up to
// `head` and then stores `tail`, the count of all that it has read. A word's place is its count
// modulo the size, and the ring is full when the two counts differ by the size. Each side writes
// only its own count, with release order, so there is no lock and no system call. Since the file
// outlives the process, every record up to `head` survives a crash or a kill.
//
// An event is mostly one word: its kind, its time, and a small number, the slot, that stands for
// its name. The name itself goes down the ring once, in an earlier record.
//
// Most threads record little, so a ring's file starts sparse, with memory behind only its first
// kSmallestRingBytes. The thread doubles that part as it nears the end of it. No word has to move,
// since the ring has not yet gone round. If memory is short, the ring keeps the size that it has.
#pragma once

#include <array>
#include <atomic>
#include <cstddef>
#include <cstdint>

#include "common/model/operations.h"
#include "common/model/rank.h"
#include "common/ring/session.h"

namespace furrow::ring {

using Word = uint64_t;

// The process image that owns a ring. After fork or exec there is a new one.
struct Owner {
  [[nodiscard]] uint64_t own_seal() const { return kProtocol ^ (uint64_t{process} << 32 | pid); }
  [[nodiscard]] bool is_intact() const { return seal == own_seal(); }

  uint32_t process;  // unique in the session, from 1
  uint32_t pid;
  Rank rank;
  uint64_t seal;
  Ticks since;
  std::array<char, 2048> command;  // as in /proc/PID/cmdline
  uint32_t command_bytes;
};

struct Header {
  alignas(kCacheLine) std::atomic<uint64_t> head;
  std::atomic<uint64_t> final_words;  // 0 unless the ring stopped short of its file's size
  alignas(kCacheLine) std::atomic<uint64_t> tail;
  Bell producer_bell;
  // Counted here and not in records, since a full ring must still count.
  alignas(kCacheLine) NoticeCounts counts;
  alignas(kCacheLine) Owner owner;
};

inline constexpr size_t kHeaderBytes = 4096;
static_assert(sizeof(Header) <= kHeaderBytes);

// The first word of a record is `value:48 | subject:12 | kind:4`. A time keeps its low 48 bits,
// which the collector extends from its own clock.
enum class Kind : uint8_t {
  //            subject        value                   words that follow
  kEvent = 1,   // slot        time                    its shape's leading words; its arguments
  kEnd,         // stack       time
  kEndAt,       // stack       -                       time in full, which may be long past
  kStop,        // domain      time                    the span's id
  kUnrecorded,  // stack       ranges open but not recorded, whose ends are still to come
  kWaited,      // -           time when it ended      time in full when it began
  kText,        // slot        see `definition`        the name and its tags
  kSite,        // slot        see `definition`        a Site, then the module's path and the tags
  kThread,      // -           tid
  kThreadName,  // NameSource  tid:32 | bytes:16       the name; tid 0 is the ring's own thread
  kEndWith,     // stack       time                    the call's result
  kDevice,      // its type    time                    see device_records.h
};

// A later source overrides an earlier one.
enum class NameSource : uint8_t { kSystem, kRuntime, kUser };

// A place in the code, in terms that outlast the process.
struct Site {
  uint64_t offset;  // from the module's load bias
  uint64_t build_id_bytes;
  std::array<uint8_t, 32> build_id;
};

// A slot stands for an operation and a name, from the kText or kSite record that defines it until
// the next one for the same slot.
inline constexpr uint32_t kSlots = 1 << 12;
inline constexpr int kValueShift = 16;

constexpr Word tag(Kind kind, size_t subject = 0) { return subject << 4 | static_cast<Word>(kind); }
constexpr Word record(Word tag, uint64_t value) { return value << kValueShift | tag; }

constexpr uint64_t definition(Stack stack, Operation operation, size_t bytes) {
  return index_of(stack) << 32 | static_cast<uint64_t>(operation) << 16 | bytes;
}

constexpr Kind kind_of(Word word) { return static_cast<Kind>(word & 0xf); }
constexpr uint32_t subject_of(Word word) { return (word >> 4) & (kSlots - 1); }
constexpr uint64_t value_of(Word word) { return word >> kValueShift; }

// The time nearest to `anchor` that has the word's low bits: right within 13 hours at 3 GHz.
constexpr Ticks time_of(Word word, Ticks anchor) {
  const auto ahead = static_cast<int64_t>((value_of(word) - anchor) << kValueShift) >> kValueShift;
  return anchor + static_cast<Ticks>(ahead);
}

constexpr size_t words_for(size_t bytes) { return (bytes + sizeof(Word) - 1) / sizeof(Word); }

inline constexpr uint64_t kSmallestRingWords = words_for(kSmallestRingBytes);

}  // namespace furrow::ring
