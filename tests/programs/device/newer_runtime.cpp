// Stands in for what ROCm 6.3 has and Debian's runtime lacks: its layout of tables, copies on an
// engine, virtual memory and scratch events. The other entries are the real runtime's.
#include <dlfcn.h>
#include <rocprofiler-sdk/rocprofiler.h>
#include <sys/mman.h>

#include "hsa_session.h"

extern "C" int rocprofiler_set_api_table(const char*, uint64_t, uint64_t, void**, uint64_t);

namespace {

// Memory ends where it does.
struct Table {
  uint32_t version, bytes, step, reserved;

  static Table& make(uint32_t version, size_t slots) {
    const size_t page = getpagesize(), bytes = sizeof(Table) + slots * sizeof(void*);
    auto* pages = static_cast<char*>(
        mmap(nullptr, 2 * page, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0));
    mprotect(pages + page, page, PROT_NONE);
    return *new (pages + page - bytes) Table{version, static_cast<uint32_t>(bytes), 0, 0};
  }

  void*& operator[](size_t slot) { return reinterpret_cast<void**>(this + 1)[slot]; }

  template <typename... Args>
  hsa_status_t call(size_t slot, Args... args) {
    return reinterpret_cast<hsa_status_t (*)(Args...)>((*this)[slot])(args...);
  }
};

struct ScratchEvent {
  uint32_t kind;
  const hsa_queue_t* queue;
  uint32_t flags;
  uint64_t dispatch_id, bytes, slots;
};

hsa_status_t refuse() { return HSA_STATUS_ERROR; }

hsa_status_t copy_on_engine(void* to, hsa_agent_t to_agent, const void* from,
                            hsa_agent_t from_agent, size_t bytes, uint32_t count,
                            const hsa_signal_t* waits, hsa_signal_t done, uint32_t engine,
                            bool insists) {
  std::printf("engine %u, %d\n", engine, insists);
  return hsa_amd_memory_async_copy(to, to_agent, from, from_agent, bytes, count, waits, done);
}

hsa_status_t create_handle(hsa_amd_memory_pool_t pool, size_t bytes, uint32_t, uint64_t,
                           void** handle) {
  return hsa_amd_memory_pool_allocate(pool, bytes, 0, handle);
}

// The simulated GPU has no cooperative queue, so any other will do.
hsa_status_t create_queue(hsa_agent_t agent, uint32_t size, uint32_t, void*, void*, uint32_t,
                          uint32_t, hsa_queue_t** queue) {
  return hsa_queue_create(agent, size, HSA_QUEUE_TYPE_MULTI, nullptr, nullptr, 0, 0, queue);
}

Table& table_of(rocprofiler_callback_tracing_kind_t kind, uint32_t version, size_t slots) {
  const std::map<std::string, void*> stand_ins = {
      {"hsa_amd_memory_async_copy_on_engine", reinterpret_cast<void*>(copy_on_engine)},
      {"hsa_queue_create", reinterpret_cast<void*>(create_queue)},
      {"hsa_amd_vmem_handle_create", reinterpret_cast<void*>(create_handle)},
      {"hsa_amd_vmem_handle_release", reinterpret_cast<void*>(hsa_amd_memory_pool_free)},
      {"hsa_amd_queue_intercept_create", reinterpret_cast<void*>(refuse)}};
  Table& table = Table::make(version, slots);
  for (size_t slot = 0; slot < slots; ++slot) {
    const char* name = "";
    rocprofiler_query_callback_tracing_kind_operation_name(kind, static_cast<int>(slot), &name,
                                                           nullptr);
    table[slot] = stand_ins.count(name) != 0 ? stand_ins.at(name) : dlsym(RTLD_DEFAULT, name);
    if (table[slot] == nullptr) table[slot] = reinterpret_cast<void*>(refuse);
  }
  return table;
}

struct Tables {
  Table &core, &amd, &tools = Table::make(1, 6);

  Tables(uint32_t amd_version, size_t amd_slots)
      : core(table_of(ROCPROFILER_CALLBACK_TRACING_HSA_CORE_API, 2,
                      ROCPROFILER_HSA_CORE_API_ID_LAST)),
        amd(table_of(ROCPROFILER_CALLBACK_TRACING_HSA_AMD_EXT_API, amd_version, amd_slots)) {
    Table& root = Table::make(3, 5);
    root[0] = &core, root[1] = &amd, root[4] = &tools;
    void* tables[] = {&root};
    CHECK(rocprofiler_set_api_table("hsa", 11400, 0, tables, 1));
  }
};

#define AMD(name) ROCPROFILER_HSA_AMD_EXT_API_ID_hsa_amd_##name

void everything(uint64_t) {
  Session session;
  Tables tables(2, ROCPROFILER_HSA_AMD_EXT_API_ID_LAST);
  void* handle = nullptr;
  const hsa_signal_t done = make_signal();
  CHECK(tables.amd.call(AMD(vmem_handle_create), session.gpu.pool, kMiB, 0, uint64_t{0}, &handle));
  CHECK(tables.amd.call(AMD(memory_async_copy_on_engine), handle, session.gpu.handle,
                        session.cpu.allocate(kMiB), session.cpu.handle, kMiB, 0, nullptr, done, 4,
                        true));
  await(done);
  CHECK(tables.amd.call(AMD(vmem_handle_release), handle));

  hsa_queue_t* queue = nullptr;
  for (const auto type : {HSA_QUEUE_TYPE_COOPERATIVE, HSA_QUEUE_TYPE_MULTI})
    CHECK(tables.core.call(ROCPROFILER_HSA_CORE_API_ID_hsa_queue_create, session.gpu.handle, 64,
                           type, nullptr, nullptr, 0, 0, &queue));
  const auto change_scratch = [&](uint32_t start, uint32_t flags, uint64_t bytes) {
    for (const uint32_t kind : {start, start + 1}) {
      const ScratchEvent event{kind, queue, flags, 0, bytes, 8};
      CHECK(tables.tools.call(kind - 1, &event));
    }
  };
  change_scratch(HSA_AMD_TOOL_EVENT_SCRATCH_ALLOC_START, 1, 4 * kMiB);
  change_scratch(HSA_AMD_TOOL_EVENT_SCRATCH_FREE_START, 1, 0);
  change_scratch(HSA_AMD_TOOL_EVENT_SCRATCH_ALLOC_START, 2, kMiB);
  change_scratch(HSA_AMD_TOOL_EVENT_SCRATCH_ASYNC_RECLAIM_START, 2, 0);
  change_scratch(HSA_AMD_TOOL_EVENT_SCRATCH_ALLOC_START, 0, kMiB);
  change_scratch(HSA_AMD_TOOL_EVENT_SCRATCH_ALLOC_START, 0, 2 * kMiB);
  CHECK(tables.core.call(ROCPROFILER_HSA_CORE_API_ID_hsa_queue_destroy, queue));
}

void allocate_through(uint32_t amd_version, size_t amd_slots) {
  Session session;
  Tables tables(amd_version, amd_slots);
  void* memory = nullptr;
  CHECK(tables.amd.call(AMD(memory_pool_allocate), session.gpu.pool, kMiB, 0, &memory));
}

}  // namespace

int main(int argc, char** argv) {
  unsetenv("HSA_TOOLS_LIB");  // so that the real runtime keeps its own table to itself
  return run_scenario(
      {{"everything", everything},
       {"slots", [](uint64_t slots) { allocate_through(2, slots); }},
       {"version",
        [](uint64_t version) { allocate_through(version, ROCPROFILER_HSA_AMD_EXT_API_ID_LAST); }}},
      argc, argv);
}
