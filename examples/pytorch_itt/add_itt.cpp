// Gives `emit_itt` back to a PyTorch that was built without ITT, as conda-forge's is. Load it with
// torch.ops.load_library. docs/applications.md has the command that builds it.
#include <ittnotify.h>
#include <torch/csrc/profiler/stubs/base.h>

namespace {

namespace profiler = torch::profiler::impl;

class IttMethods : public profiler::ProfilerStubs {
 public:
  IttMethods() { profiler::registerITTMethods(this); }

  bool enabled() const override { return true; }

  void rangePush(const char* name) const override {
    __itt_task_begin(domain_, __itt_null, __itt_null, __itt_string_handle_create(name));
  }
  void rangePop() const override { __itt_task_end(domain_); }
  void mark(const char* name) const override {
    __itt_marker(domain_, __itt_null, __itt_string_handle_create(name), __itt_scope_track);
  }

  // These are for GPUs.
  void record(c10::DeviceIndex*, profiler::ProfilerVoidEventStub*, int64_t*) const override {}
  float elapsed(const profiler::ProfilerVoidEventStub*,
                const profiler::ProfilerVoidEventStub*) const override {
    return 0;
  }
  void onEachDevice(std::function<void(int)>) const override {}
  void synchronize() const override {}

 private:
  __itt_domain* domain_ = __itt_domain_create("PyTorch");
};

IttMethods methods;

}  // namespace
