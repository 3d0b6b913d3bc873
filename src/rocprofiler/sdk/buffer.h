// A tool's buffer. Each thread appends records to a block of its own with no lock, up to a quota of
// bytes. When that runs out it takes the lock, adds what it has written to the buffer's total, and
// gets a new quota. Quotas shrink as the total nears the watermark, so the record that reaches it
// takes the lock and wakes the callback thread, which hands the tool the records where they lie.
#pragma once

#include <rocprofiler-sdk/buffer.h>

#include <array>
#include <atomic>
#include <condition_variable>
#include <cstring>
#include <mutex>
#include <span>
#include <vector>

#include "rocprofiler/sdk/registration.h"
#include "rocprofiler/sdk/thread.h"

namespace furrow::sdk {

class CallbackThread;

struct Block {
  static constexpr uint32_t kBytes = 32 << 10;

  alignas(64) std::atomic<uint32_t> written{0};
  std::atomic<uint32_t> allowed{0};

  // Under the buffer's lock.
  alignas(64) uint32_t counted = 0;  // in the buffer's `waiting_`
  uint32_t taken = 0;                // for delivery
  bool is_open = true;
  bool is_from_callback = false;

  alignas(64) std::array<std::byte, kBytes> records;
};

class Buffer {
 public:
  struct Settings {
    rocprofiler_buffer_id_t id;
    rocprofiler_context_id_t context;
    const Tool* tool;
    size_t size;
    size_t watermark;
    bool is_lossless;
    rocprofiler_buffer_tracing_cb_t callback;
    void* callback_data;
  };

  Buffer(size_t index, const Settings& settings, CallbackThread& deliverer);

  // Every record starts with its size and its kind.
  template <typename Record>
  void add(Thread& thread, const Record& record) {
    const Thread::ToolScope against_signal_handlers(thread, Thread::kInBuffer);
    add_while_muted(thread, [&record] { return record; });
  }

  // The record is made in its place. Copying it there would stall on the stores that made it.
  template <typename Make>
  [[gnu::always_inline]] void add_while_muted(Thread& thread, Make make) {
    using Record = decltype(make());
    if (index_ < thread.blocks.size()) [[likely]] {
      Block& block = *thread.blocks[index_];
      const uint32_t at = block.written.load(std::memory_order_relaxed);
      if (at + sizeof(Record) <= block.allowed.load(std::memory_order_relaxed)) [[likely]] {
        new (&block.records[at]) Record(make());
        block.written.store(at + sizeof(Record), std::memory_order_release);
        return;
      }
    }
    const Record record = make();
    add_slowly(thread, &record, sizeof record);
  }

  // Safe in a signal handler.
  void count_drop() { ++drops_; }

  // Returns false, with the flush still to come, if the caller is a callback thread.
  bool flush();
  // Returns false if the callback is running.
  bool destroy();

  // Delivers no more, though its handle stays good. Returns how many records that loses.
  size_t abandon(const Thread& thread);

  // For its callback thread: calls back if that is due. Returns whether it was.
  bool deliver(Thread& thread);

  void assign(CallbackThread& deliverer) { deliverer_ = &deliverer; }
  [[nodiscard]] const CallbackThread* deliverer() const { return deliverer_; }
  [[nodiscard]] const Settings& settings() const { return settings_; }
  [[nodiscard]] bool is_destroyed() const { return is_destroyed_; }

  void lock_for_fork() { mutex_.lock(); }
  void unlock_in_parent() { mutex_.unlock(); }
  // The records so far are the parent's to deliver.
  void restart_in_child();

 private:
  using Lock = std::unique_lock<std::mutex>;

  struct Piece {
    std::byte* begin;
    std::byte* end;
  };

  void add_slowly(Thread& thread, const void* record, uint32_t bytes);
  bool make_room(Lock& lock, const Thread& thread, uint32_t bytes);
  Block& block_with_room(Thread& thread, uint32_t bytes);
  void count(Block& block);
  [[nodiscard]] size_t quota() const;
  void take(bool from_callbacks, std::vector<Piece>& pieces);
  void call_back(const std::vector<Piece>& pieces, uint64_t drops);
  void recycle();
  void close();

  const size_t index_;
  const Settings settings_;
  const size_t due_at_;
  std::atomic<CallbackThread*> deliverer_;
  std::atomic<bool> is_destroyed_{false};

  alignas(64) std::atomic<uint64_t> drops_{0};
  std::mutex mutex_;
  std::condition_variable delivered_;
  std::vector<Block*> in_use_;  // in the order that they were opened
  std::vector<Block*> spare_;
  bool is_closed_ = false;  // destroyed or abandoned
  size_t waiting_ = 0;      // bytes
  size_t in_delivery_ = 0;
  uint64_t flushes_asked_ = 0;
  uint64_t flushes_done_ = 0;

  // The callback thread's own.
  std::vector<Piece> from_program_;
  std::vector<Piece> from_callbacks_;
  size_t records_sent_ = 0;  // of those two
  std::vector<rocprofiler_record_header_t> headers_;
  std::vector<rocprofiler_record_header_t*> header_pointers_;
};

std::span<Buffer* const> buffers();

// Null if there is none, or if it has been destroyed.
Buffer* find_buffer(rocprofiler_buffer_id_t id);

void flush_buffers_of(const Tool& tool);

}  // namespace furrow::sdk
