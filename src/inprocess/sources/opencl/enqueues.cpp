// Which calls launch kernels and copies, and what their arguments say of the work.
#include <tuple>

#include "common/ring/clock.h"
#include "inprocess/sources/opencl/calls.h"
#include "inprocess/sources/opencl/driver.h"
#include "inprocess/sources/opencl/queues.h"
#include "inprocess/sources/opencl/regions.h"

namespace furrow::opencl {
namespace {

// An unmap does not say how much it moves.
constinit Regions mappings;
constinit std::atomic<uint64_t> kernels_launched{0};

enum class Side : uint8_t { kHost, kDevice };

std::array<uint32_t, 3> extent_of(cl_uint dimensions, const size_t* sizes) {
  if (sizes == nullptr) return {};
  std::array<uint32_t, 3> extent = {1, 1, 1};
  for (size_t axis = 0; axis < std::min<size_t>(dimensions, extent.size()); ++axis)
    extent[axis] = static_cast<uint32_t>(std::min<size_t>(sizes[axis], UINT32_MAX));
  return extent;
}

// One enqueue, from before the driver sees it until the driver has answered.
class Work {
 public:
  Work(Queue& queue, cl_command_queue handle)
      : queue_(queue),
        launch_{current_correlation(), queue.device->number, queue.number, word_of(handle)} {}

  void kernel(cl_kernel kernel, cl_uint dimensions, const size_t* global, const size_t* local) {
    const auto bytes = [&](cl_uint question) {
      return static_cast<uint32_t>(
          ask<cl_ulong>(driver.clGetKernelWorkGroupInfo, kernel, queue_.device->handle, question));
    };
    const Answer<char> name(driver.clGetKernelInfo, kernel, kKernelFunctionName);
    ticket_ = recorder->launch_kernel({launch_, name.text(), ++kernels_launched, word_of(kernel),
                                       extent_of(dimensions, global), extent_of(dimensions, local),
                                       bytes(kKernelPrivateMemSize), bytes(kKernelLocalMemSize)});
  }

  void native_kernel() {
    ticket_ = recorder->launch_kernel(
        {launch_, "(native kernel)", ++kernels_launched, 0, {1, 1, 1}, {1, 1, 1}, 0, 0});
  }

  void read(uint64_t bytes, cl_bool blocks) { copy(Side::kDevice, Side::kHost, bytes, blocks); }
  void write(uint64_t bytes, cl_bool blocks) { copy(Side::kHost, Side::kDevice, bytes, blocks); }
  void copy(uint64_t bytes) { copy(Side::kDevice, Side::kDevice, bytes, 0); }
  void copy(Side from, Side to, uint64_t bytes, cl_bool blocks) {
    transfer(Transfer::kCopy, from, to, bytes, blocks);
  }
  void fill(uint64_t bytes) { transfer(Transfer::kFill, Side::kDevice, Side::kDevice, bytes, 0); }
  void map(uint64_t bytes, cl_bool blocks) {
    transfer(Transfer::kMap, Side::kDevice, Side::kHost, bytes, blocks);
  }
  void unmap(const void* address) {
    transfer(Transfer::kUnmap, Side::kHost, Side::kDevice, mappings.take(address).bytes, 0);
  }
  void migrate(uint64_t bytes, cl_ulong flags) {
    if ((flags & kMigrateContentUndefined) != 0) bytes = 0;
    (flags & kMigrateToHost) != 0 ? read(bytes, 0) : write(bytes, 0);
  }

  [[nodiscard]] uint64_t bytes() const { return bytes_; }

  // Where the driver is to put the command's event.
  cl_event* begin(cl_event* programs) {
    if (ticket_ == 0) return programs;
    enqueued_ns_ = ring::monotonic_ns();
    return event_ = programs != nullptr ? programs : &own_event_;
  }

  void end(cl_int status) {
    if (ticket_ != 0 && status == kSuccess) {
      if (event_ != &own_event_) driver.clRetainEvent(*event_);
      queue_.commands.add(*event_, ticket_, enqueued_ns_, *queue_.device);
    } else if (ticket_ != 0) {
      if (own_event_ != nullptr) driver.clReleaseEvent(own_event_);
      recorder->withdraw(ticket_);
      recorder->remark(Notice::kNotRecorded,
                       "the work of OpenCL enqueues that fail; some did, and their calls are "
                       "recorded with the result");
    }
    if (blocks_) queue_.commands.collect(ticket_ != 0 && status == kSuccess ? *event_ : nullptr);
  }

 private:
  void transfer(Transfer kind, Side from, Side to, uint64_t bytes, cl_bool blocks) {
    const auto number = [&](Side side) { return side == Side::kHost ? kHost : launch_.device; };
    bytes_ = bytes;
    blocks_ = blocks != 0;
    ticket_ = recorder->launch_copy({launch_, kind, number(from), number(to), bytes});
  }

  Queue& queue_;
  Launch launch_;
  uint64_t ticket_ = 0;
  uint64_t bytes_ = 0;
  uint64_t enqueued_ns_ = 0;
  bool blocks_ = false;
  cl_event* event_ = nullptr;
  cl_event own_event_ = nullptr;
};

template <auto kMember, typename Describe, typename Result, typename... Args>
Result enqueue(cl_command_queue handle, Args... args) {
  constexpr bool kIsMap = std::is_pointer_v<Result>;
  Queue* queue = find_queue(handle);
  if (queue == nullptr || queue->device == nullptr) {
    const Result result = (driver.*kMember)(handle, args...);
    if (queue == nullptr && (kIsMap ? result != Result{} : result == Result{}))
      recorder->remark(Notice::kNotRecorded, "the work of OpenCL queues that an extension made");
    return result;
  }

  Work work(*queue, handle);
  Describe()(work, args...);
  cl_event*& event = std::get<cl_event*&>(std::tie(args...));
  event = work.begin(event);
  const Result result = (driver.*kMember)(handle, args...);
  if constexpr (kIsMap) {
    if (result != nullptr) mappings.add(result, 1, {work.bytes()});
    work.end(result != nullptr ? kSuccess : kInvalidOperation);
  } else {
    work.end(result);
  }
  return result;
}

// `Describe` gets the arguments that follow the queue.
template <auto kMember, typename Describe>
void watch(Dispatch& table, Describe /*describe*/) {
  table.*kMember = enqueue<kMember, Describe>;
}

uint64_t volume(const size_t* region) {
  return region != nullptr ? region[0] * region[1] * region[2] : 0;
}

uint64_t volume(cl_mem image, const size_t* region) {
  return volume(region) * ask<size_t>(driver.clGetImageInfo, image, kImageElementSize);
}

Side side_of(const void* address) {
  return shared_bytes_at(address) != 0 ? Side::kDevice : Side::kHost;
}

using Origin = const size_t*;
using Extent = const size_t*;

void watch_kernels(Dispatch& table) {
  watch<&Dispatch::clEnqueueNDRangeKernel>(
      table, [](Work& work, cl_kernel kernel, cl_uint dimensions, Origin, Extent global,
                Extent local, auto...) { work.kernel(kernel, dimensions, global, local); });
  watch<&Dispatch::clEnqueueTask>(table, [](Work& work, cl_kernel kernel, auto...) {
    constexpr size_t kOne = 1;
    work.kernel(kernel, 1, &kOne, &kOne);
  });
  watch<&Dispatch::clEnqueueNativeKernel>(table, [](Work& work, auto...) { work.native_kernel(); });
}

void watch_buffers(Dispatch& table) {
  watch<&Dispatch::clEnqueueReadBuffer>(
      table, [](Work& work, cl_mem, cl_bool blocks, size_t, size_t bytes, auto...) {
        work.read(bytes, blocks);
      });
  watch<&Dispatch::clEnqueueWriteBuffer>(
      table, [](Work& work, cl_mem, cl_bool blocks, size_t, size_t bytes, auto...) {
        work.write(bytes, blocks);
      });
  watch<&Dispatch::clEnqueueCopyBuffer>(table, [](Work& work, cl_mem, cl_mem, size_t, size_t,
                                                  size_t bytes, auto...) { work.copy(bytes); });
  watch<&Dispatch::clEnqueueReadBufferRect>(
      table, [](Work& work, cl_mem, cl_bool blocks, Origin, Origin, Extent region, auto...) {
        work.read(volume(region), blocks);
      });
  watch<&Dispatch::clEnqueueWriteBufferRect>(
      table, [](Work& work, cl_mem, cl_bool blocks, Origin, Origin, Extent region, auto...) {
        work.write(volume(region), blocks);
      });
  watch<&Dispatch::clEnqueueCopyBufferRect>(
      table, [](Work& work, cl_mem, cl_mem, Origin, Origin, Extent region, auto...) {
        work.copy(volume(region));
      });
  watch<&Dispatch::clEnqueueFillBuffer>(table, [](Work& work, cl_mem, const void*, size_t, size_t,
                                                  size_t bytes, auto...) { work.fill(bytes); });
  watch<&Dispatch::clEnqueueMapBuffer>(
      table, [](Work& work, cl_mem, cl_bool blocks, cl_ulong, size_t, size_t bytes, auto...) {
        work.map(bytes, blocks);
      });
  watch<&Dispatch::clEnqueueUnmapMemObject>(
      table, [](Work& work, cl_mem, void* address, auto...) { work.unmap(address); });
  watch<&Dispatch::clEnqueueMigrateMemObjects>(
      table, [](Work& work, cl_uint count, const cl_mem* objects, cl_ulong flags, auto...) {
        uint64_t bytes = 0;
        for (cl_mem object : std::span(objects, objects != nullptr ? count : 0))
          bytes += ask<size_t>(driver.clGetMemObjectInfo, object, kMemSize);
        work.migrate(bytes, flags);
      });
}

void watch_images(Dispatch& table) {
  watch<&Dispatch::clEnqueueReadImage>(
      table, [](Work& work, cl_mem image, cl_bool blocks, Origin, Extent region, auto...) {
        work.read(volume(image, region), blocks);
      });
  watch<&Dispatch::clEnqueueWriteImage>(
      table, [](Work& work, cl_mem image, cl_bool blocks, Origin, Extent region, auto...) {
        work.write(volume(image, region), blocks);
      });
  watch<&Dispatch::clEnqueueCopyImage>(
      table, [](Work& work, cl_mem image, cl_mem, Origin, Origin, Extent region, auto...) {
        work.copy(volume(image, region));
      });
  watch<&Dispatch::clEnqueueCopyImageToBuffer>(
      table, [](Work& work, cl_mem image, cl_mem, Origin, Extent region, auto...) {
        work.copy(volume(image, region));
      });
  watch<&Dispatch::clEnqueueCopyBufferToImage>(
      table, [](Work& work, cl_mem, cl_mem image, size_t, Origin, Extent region, auto...) {
        work.copy(volume(image, region));
      });
  watch<&Dispatch::clEnqueueFillImage>(
      table, [](Work& work, cl_mem image, const void*, Origin, Extent region, auto...) {
        work.fill(volume(image, region));
      });
  watch<&Dispatch::clEnqueueMapImage>(
      table, [](Work& work, cl_mem image, cl_bool blocks, cl_ulong, Origin, Extent region,
                auto...) { work.map(volume(image, region), blocks); });
}

void watch_shared_memory(Dispatch& table) {
  watch<&Dispatch::clEnqueueSVMMemcpy>(
      table, [](Work& work, cl_bool blocks, void* to, const void* from, size_t bytes, auto...) {
        work.copy(side_of(from), side_of(to), bytes, blocks);
      });
  watch<&Dispatch::clEnqueueSVMMemFill>(table, [](Work& work, void*, const void*, size_t,
                                                  size_t bytes, auto...) { work.fill(bytes); });
  watch<&Dispatch::clEnqueueSVMMap>(
      table, [](Work& work, cl_bool blocks, cl_ulong, void* address, size_t bytes, auto...) {
        mappings.add(address, 1, {bytes});
        work.map(bytes, blocks);
      });
  watch<&Dispatch::clEnqueueSVMUnmap>(
      table, [](Work& work, void* address, auto...) { work.unmap(address); });
  watch<&Dispatch::clEnqueueSVMMigrateMem>(
      table, [](Work& work, cl_uint count, const void** addresses, const size_t* sizes,
                cl_ulong flags, auto...) {
        uint64_t bytes = 0;
        for (size_t at = 0; addresses != nullptr && at < count; ++at)
          bytes += sizes != nullptr && sizes[at] != 0 ? sizes[at] : shared_bytes_at(addresses[at]);
        work.migrate(bytes, flags);
      });
}

}  // namespace

void watch_enqueues(Dispatch& table) {
  if (recorder->records(Domain::kKernel)) watch_kernels(table);
  // Even unrecorded, a copy that blocks is a wait.
  watch_buffers(table);
  watch_images(table);
  watch_shared_memory(table);
}

}  // namespace furrow::opencl
