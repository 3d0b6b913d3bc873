// The steps that every HSA program takes. The code object is the file named by KERNELS.
#pragma once

#include <fcntl.h>
#include <hsa/hsa.h>
#include <hsa/hsa_ext_amd.h>
#include <unistd.h>

#include <vector>

#include "scenario.h"

struct Agent {
  hsa_agent_t handle{};
  hsa_amd_memory_pool_t pool{};  // the first: the host's fine-grained memory, or the GPU's own

  template <typename T = char>
  T* allocate(size_t bytes) const {
    void* memory = nullptr;
    CHECK(hsa_amd_memory_pool_allocate(pool, bytes, 0, &memory));
    return static_cast<T*>(memory);
  }
};

struct Kernel {
  uint64_t object = 0;
  uint32_t scratch_bytes = 0;
};

inline hsa_signal_t make_signal(hsa_signal_value_t value = 1) {
  hsa_signal_t signal{};
  CHECK(hsa_signal_create(value, 0, nullptr, &signal));
  return signal;
}

// Returns the value that it saw last, which is 0 unless the time ran out.
inline hsa_signal_value_t await(hsa_signal_t signal, uint64_t ns = kForever) {
  return hsa_signal_wait_scacquire(signal, HSA_SIGNAL_CONDITION_EQ, 0, ns, HSA_WAIT_STATE_BLOCKED);
}

struct Session {
  std::vector<Agent> agents;
  Agent cpu, gpu;
  hsa_code_object_reader_t reader{};
  hsa_executable_t executable{};
  Kernel busy, scale, spill;

  explicit Session(size_t gpu_index = 0) {
    CHECK(hsa_init());
    CHECK(hsa_iterate_agents(add_agent, &agents));
    cpu = agents.at(0);
    gpu = agents.at(1 + gpu_index);
    load_kernels();
    arguments_ = cpu.allocate<Arguments>(kArgumentSlots * sizeof(Arguments));
  }

  void close() {
    CHECK(hsa_amd_memory_pool_free(arguments_));
    CHECK(hsa_executable_destroy(executable));
    CHECK(hsa_code_object_reader_destroy(reader));
    CHECK(hsa_shut_down());
  }

  // For a kernel whose first argument is `value`. A slot is used again 64 calls later.
  void* arguments(uint64_t value) {
    Arguments& slot = arguments_[used_++ % kArgumentSlots];
    slot.first = value;
    return &slot;
  }

 private:
  struct alignas(512) Arguments {
    uint64_t first;
  };
  static constexpr size_t kArgumentSlots = 64;

  static hsa_status_t add_agent(hsa_agent_t handle, void* agents) {
    Agent& agent = static_cast<std::vector<Agent>*>(agents)->emplace_back(Agent{handle});
    const auto keep_first = [](hsa_amd_memory_pool_t pool, void* first) {
      *static_cast<hsa_amd_memory_pool_t*>(first) = pool;
      return HSA_STATUS_INFO_BREAK;
    };
    hsa_amd_agent_iterate_memory_pools(handle, keep_first, &agent.pool);
    return HSA_STATUS_SUCCESS;
  }

  void load_kernels() {
    const char* path = std::getenv("KERNELS");
    const int file = open(path ? path : "", O_RDONLY);
    check(file < 0, "opening the file named by KERNELS");
    CHECK(hsa_code_object_reader_create_from_file(file, &reader));
    CHECK(hsa_executable_create_alt(HSA_PROFILE_BASE, HSA_DEFAULT_FLOAT_ROUNDING_MODE_DEFAULT,
                                    nullptr, &executable));
    CHECK(hsa_executable_load_agent_code_object(executable, gpu.handle, reader, nullptr, nullptr));
    CHECK(hsa_executable_freeze(executable, nullptr));
    ::close(file);
    busy = find("_Z4busym.kd");
    scale = find("_ZN7physics5scaleIfEEvPT_S1_.kd");
    spill = find("_Z5spillPii.kd");
  }

  Kernel find(const char* name) const {
    hsa_executable_symbol_t symbol{};
    Kernel kernel;
    CHECK(hsa_executable_get_symbol_by_name(executable, name, &gpu.handle, &symbol));
    CHECK(hsa_executable_symbol_get_info(symbol, HSA_EXECUTABLE_SYMBOL_INFO_KERNEL_OBJECT,
                                         &kernel.object));
    CHECK(hsa_executable_symbol_get_info(
        symbol, HSA_EXECUTABLE_SYMBOL_INFO_KERNEL_PRIVATE_SEGMENT_SIZE, &kernel.scratch_bytes));
    return kernel;
  }

  Arguments* arguments_ = nullptr;
  size_t used_ = 0;
};

struct Queue {
  hsa_queue_t* handle = nullptr;

  explicit Queue(const Agent& gpu, uint32_t packets = 1024,
                 void (*on_error)(hsa_status_t, hsa_queue_t*, void*) = nullptr,
                 void* data = nullptr) {
    CHECK(hsa_queue_create(gpu.handle, packets, HSA_QUEUE_TYPE_MULTI, on_error, data, UINT32_MAX,
                           UINT32_MAX, &handle));
  }

  void destroy() const { CHECK(hsa_queue_destroy(handle)); }

  // Over a grid of 1024 x 6 x 2, in workgroups of 64 x 2 x 1.
  void dispatch(Kernel kernel, void* arguments, hsa_signal_t done = {}) const {
    hsa_kernel_dispatch_packet_t packet{};
    packet.setup = 3;
    packet.grid_size_x = 1024, packet.grid_size_y = 6, packet.grid_size_z = 2;
    packet.workgroup_size_x = 64, packet.workgroup_size_y = 2, packet.workgroup_size_z = 1;
    packet.private_segment_size = kernel.scratch_bytes;
    packet.kernel_object = kernel.object;
    packet.kernarg_address = arguments;
    packet.completion_signal = done;
    submit(HSA_PACKET_TYPE_KERNEL_DISPATCH, packet);
  }

  void barrier(hsa_packet_type_t type, hsa_signal_t done, hsa_signal_t first = {},
               hsa_signal_t second = {}) const {
    hsa_barrier_and_packet_t packet{};
    packet.dep_signal[0] = first;
    packet.dep_signal[1] = second;
    packet.completion_signal = done;
    submit(type, packet);
  }

  void drain() const {
    const hsa_signal_t done = make_signal();
    barrier(HSA_PACKET_TYPE_BARRIER_AND, done);
    await(done);
    CHECK(hsa_signal_destroy(done));
  }

 private:
  template <typename Packet>
  void submit(hsa_packet_type_t type, Packet packet) const {
    const uint64_t index = hsa_queue_add_write_index_relaxed(handle, 1);
    while (index - hsa_queue_load_read_index_scacquire(handle) >= handle->size) usleep(20);
    Packet& slot = static_cast<Packet*>(handle->base_address)[index % handle->size];
    packet.header = HSA_PACKET_TYPE_INVALID;
    slot = packet;
    __atomic_store_n(&slot.header, type | 1 << HSA_PACKET_HEADER_BARRIER, __ATOMIC_RELEASE);
    hsa_signal_store_screlease(handle->doorbell_signal, static_cast<hsa_signal_value_t>(index));
  }
};
