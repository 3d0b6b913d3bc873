#include "rocprofiler/sdk/buffer.h"

#include <algorithm>
#include <limits>

#include "common/support/keep_errno.h"
#include "rocprofiler/sdk/callback_thread.h"

namespace furrow::sdk {
namespace {

// Stands in for a thread's block until it has one. It allows nothing.
constinit Block no_block{.records = {}};

// How far a lossless buffer's callback may fall behind before threads wait. Well above the usual
// size of a buffer, so that they seldom have to wake its thread or wait for it.
constexpr size_t kLeastBacklog = 4 << 20;

size_t due_point(const Buffer::Settings& settings) {
  if (!settings.is_lossless && settings.watermark > settings.size) {
    return std::numeric_limits<size_t>::max();
  }
  return std::clamp<size_t>(settings.watermark, 1, settings.size);
}

size_t records_between(const std::byte* begin, const std::byte* end) {
  size_t count = 0;
  for (uint64_t size = 0; begin != end; begin += size, ++count)
    std::memcpy(&size, begin, sizeof size);
  return count;
}

}  // namespace

Buffer::Buffer(size_t index, const Settings& settings, CallbackThread& deliverer)
    : index_(index), settings_(settings), due_at_(due_point(settings)), deliverer_(&deliverer) {}

void Buffer::count(Block& block) {
  const uint32_t written = block.written.load(std::memory_order_acquire);
  waiting_ += written - std::exchange(block.counted, written);
}

// Short of the watermark, so that the record that reaches it comes to the lock. A part of it at
// most, since other threads have quotas too.
size_t Buffer::quota() const {
  const size_t mark = std::min(due_at_, settings_.size);
  if (waiting_ < mark) return std::min(mark - waiting_ - 1, mark / 8);
  return settings_.is_lossless ? Block::kBytes : 0;
}

Block& Buffer::block_with_room(Thread& thread, uint32_t bytes) {
  Block*& block = thread.blocks[index_];
  if (block != &no_block) {
    if (block->counted + bytes <= Block::kBytes &&
        block->is_from_callback == thread.delivers_buffers) {
      return *block;
    }
    block->is_open = false;
  }
  if (spare_.empty()) spare_.push_back(new Block);
  block = new (spare_.back()) Block;
  spare_.pop_back();
  block->is_from_callback = thread.delivers_buffers;
  in_use_.push_back(block);
  return *block;
}

// Returns false if the record is not to be kept.
bool Buffer::make_room(Lock& lock, const Thread& thread, uint32_t bytes) {
  if (!settings_.is_lossless) {
    if (waiting_ + bytes <= settings_.size) return !is_closed_;
    ++drops_;
    // Records seldom add up to exactly a watermark that is the buffer's size.
    if (due_at_ <= settings_.size && flushes_asked_ == flushes_done_) ++flushes_asked_;
    return false;
  }
  const size_t most = std::max(settings_.size, kLeastBacklog);
  while (waiting_ >= most && !thread.delivers_buffers && !is_closed_) {
    lock.unlock();
    deliverer_.load()->wake(CallbackThread::Urgency::kNow);
    lock.lock();
    if (waiting_ >= most && !is_closed_) delivered_.wait(lock);
  }
  return !is_closed_;
}

void Buffer::add_slowly(Thread& thread, const void* record, uint32_t bytes) {
  const KeepErrno keep;
  if (index_ >= thread.blocks.size()) thread.blocks.resize(index_ + 1, &no_block);
  Lock lock(mutex_);
  if (thread.blocks[index_] != &no_block) count(*thread.blocks[index_]);
  if (make_room(lock, thread, bytes)) {
    Block& block = block_with_room(thread, bytes);
    std::memcpy(&block.records[block.counted], record, bytes);
    block.written.store(block.counted + bytes, std::memory_order_release);
    count(block);
    const size_t allowed = std::min<size_t>(block.counted + quota(), Block::kBytes);
    block.allowed.store(static_cast<uint32_t>(allowed), std::memory_order_relaxed);
  }
  const bool is_due = waiting_ >= due_at_ || flushes_asked_ != flushes_done_;
  lock.unlock();
  using enum CallbackThread::Urgency;
  if (is_due) deliverer_.load()->wake(settings_.is_lossless ? kSoon : kNow);
}

void Buffer::take(bool from_callbacks, std::vector<Piece>& pieces) {
  pieces.clear();
  for (Block* block : in_use_) {
    if (block->is_from_callback != from_callbacks || block->taken == block->counted) continue;
    std::byte* records = block->records.data();
    pieces.push_back(
        {records + std::exchange(block->taken, block->counted), records + block->counted});
  }
}

void Buffer::call_back(const std::vector<Piece>& pieces, uint64_t drops) {
  const auto send = [&] {
    if (headers_.empty()) return;
    // Afresh each time, since a tool may sort them.
    header_pointers_.resize(headers_.size());
    std::ranges::transform(headers_, header_pointers_.begin(),
                           [](auto& header) { return &header; });
    records_sent_ += headers_.size();
    settings_.callback(settings_.context, settings_.id, header_pointers_.data(), headers_.size(),
                       settings_.callback_data, drops);
    headers_.clear();
  };

  size_t batch_bytes = 0;
  for (const Piece& piece : pieces) {
    for (std::byte* record = piece.begin; record != piece.end;) {
      struct {
        uint64_t size;
        uint32_t kind;
      } start{};
      std::memcpy(&start, record, sizeof start);
      __builtin_prefetch(record + 1024);
      batch_bytes += start.size;
      if (batch_bytes > settings_.size) {
        send();
        batch_bytes = start.size;
      }
      rocprofiler_record_header_t& header = headers_.emplace_back();
      header.hash =
          rocprofiler_record_header_compute_hash(ROCPROFILER_BUFFER_CATEGORY_TRACING, start.kind);
      header.payload = record;
      record += start.size;
    }
  }
  send();
}

void Buffer::recycle() {
  std::erase_if(in_use_, [this](Block* block) {
    const bool is_spent = !block->is_open && block->taken == block->counted;
    if (is_spent) spare_.push_back(block);
    return is_spent;
  });
}

bool Buffer::deliver(Thread& thread) {
  Lock lock(mutex_);
  for (Block* block : in_use_) {
    if (block->is_open) count(*block);
  }
  const uint64_t flushes = flushes_asked_;
  if (is_closed_ || (waiting_ < due_at_ && flushes == flushes_done_)) return false;

  // Quotas go by what was waiting, which is now nothing.
  for (Block* block : in_use_) {
    if (block->is_open) block->allowed.store(0, std::memory_order_relaxed);
  }
  take(false, from_program_);
  take(true, from_callbacks_);
  in_delivery_ = std::exchange(waiting_, 0);
  const uint64_t drops = drops_;
  lock.unlock();
  delivered_.notify_all();

  thread.delivering = this;
  records_sent_ = 0;
  call_back(from_program_, drops);
  {
    const Thread::ToolScope muted(thread, Thread::kMuted);
    call_back(from_callbacks_, drops);
  }
  thread.delivering = nullptr;

  lock.lock();
  in_delivery_ = 0;
  flushes_done_ = flushes;
  recycle();
  lock.unlock();
  delivered_.notify_all();
  return true;
}

bool Buffer::flush() {
  Thread& thread = Thread::current();
  const Thread::ToolScope against_signal_handlers(thread, Thread::kInBuffer);
  Lock lock(mutex_);
  const uint64_t ticket = ++flushes_asked_;
  lock.unlock();
  deliverer_.load()->wake(CallbackThread::Urgency::kNow);
  if (thread.delivers_buffers) return false;
  lock.lock();
  delivered_.wait(lock, [&] { return flushes_done_ >= ticket || is_closed_; });
  return true;
}

// Open blocks stay, since their threads may be writing to them.
void Buffer::close() {
  is_closed_ = true;
  for (Block* block : in_use_) {
    block->allowed.store(0, std::memory_order_relaxed);
    block->taken = block->counted;
  }
  delivered_.notify_all();
}

bool Buffer::destroy() {
  const Thread::ToolScope against_signal_handlers(Thread::current(), Thread::kInBuffer);
  const Lock lock(mutex_);
  if (in_delivery_ != 0) return false;
  is_destroyed_ = true;
  close();
  recycle();
  for (const Block* block : std::exchange(spare_, {})) delete block;
  return true;
}

size_t Buffer::abandon(const Thread& thread) {
  const Lock lock(mutex_);
  if (is_closed_) return 0;
  size_t lost = 0;
  for (Block* block : in_use_) {
    count(*block);
    const std::byte* records = block->records.data();
    lost += records_between(records + block->taken, records + block->counted);
  }
  if (thread.delivering == this) {
    for (const auto* pieces : {&from_program_, &from_callbacks_}) {
      for (const Piece& piece : *pieces) lost += records_between(piece.begin, piece.end);
    }
    lost -= records_sent_;
    in_delivery_ = 0;
  }
  close();
  return lost;
}

void Buffer::restart_in_child() {
  for (Block* block : in_use_) {
    count(*block);
    block->taken = block->counted;
  }
  waiting_ = in_delivery_ = 0;
  drops_ = 0;
  flushes_done_ = flushes_asked_;
  // Made anew and not destroyed: the parent's threads may have been in the middle of using them.
  new (&delivered_) std::condition_variable;
  new (&headers_) decltype(headers_);
  new (&header_pointers_) decltype(header_pointers_);
  mutex_.unlock();
}

}  // namespace furrow::sdk
