#include "sdk/api/call.h"

#include <rocprofiler-sdk/buffer_tracing.h>
#include <unwind.h>

#include <string>
#include <vector>

#include "sdk/current_call.h"
#include "sdk/event.h"
#include "sdk/recorder.h"

namespace furrow::sdk::api {
namespace {

// All the APIs' records are alike.
using CallRecord = rocprofiler_buffer_tracing_hsa_api_record_t;

// An exception from one of the program's callbacks, or a thread's cancellation, may unwind a call.
// The SDK's private C++ runtime cannot run destructors for the process's unwinder, so this frame
// has a personality routine of its own, which ends the call in their place.
extern "C" [[gnu::used]] _Unwind_Reason_Code furrow_end_unwound_call(int /*version*/,
                                                                     _Unwind_Action actions) {
  if ((actions & _UA_CLEANUP_PHASE) != 0) {
    CallInProgress& call = *Thread::current().call.innermost;
    if (call.recorded_as != nullptr) recorder()->end_call(*call.recorded_as, ~uint64_t{0});
    call.~CallInProgress();
  }
  return _URC_CONTINUE_UNWIND;
}

[[gnu::noinline]] void invoke_watched(const Signature& signature, Function function,
                                      const void* const* args, void* result) {
  signature.invoke(function, args, result);
#ifdef __GCC_HAVE_DWARF2_CFI_ASM
  asm volatile(".cfi_personality 0x1b, furrow_end_unwound_call");  // 0x1b: a relative address
#endif
}

// An operation whose wrapper is in use. It lasts for good.
class Hook {
 public:
  Hook(Table table, size_t id)
      : table_(spec_of(table)),
        id_(static_cast<int32_t>(id)),
        route_(route_of(table_.kind, id_)),
        signature_(*operations_in(table)[id].signature),
        recorder_(table_.domain && is_recorded(*table_.domain) ? recorder() : nullptr) {
    const auto& parameters = signature_.parameters;
    const auto stream = std::ranges::find(parameters, &kValueType<hipStream_t>);
    if (stream != parameters.end()) stream_at_ = static_cast<size_t>(stream - parameters.begin());
    if (recorder_ != nullptr) describe(operations_in(table)[id]);
  }

  void trace(const void* const* args, void* result) const {
    if (recorder_ == nullptr && !has_active_listener()) {
      signature_.invoke(next, args, result);
      return;
    }
    Thread& thread = Thread::current();
    CallInProgress call(thread, stream_at_ ? number_at<uint64_t>(args[*stream_at_]) : 0);
    if (route_.shape() == Route::Shape::kNobody) {
      record(call, args, result);
    } else if (thread.depth() >= Thread::kMuted) {
      Event::drop(thread, route_);
      record(call, args, result);
    } else {
      tell_tools(thread, call, args, result);
    }
  }

  std::atomic<Function> next{nullptr};

 private:
  // An argument, or a field of one, as the recorder takes it.
  struct Word {
    uint8_t argument;
    uint8_t offset;
    uint8_t size;
    Form form;
  };

  void describe(const Operation& operation) {
    const char* names = operation.parameter_names;
    uint8_t argument = 0;
    for (const ValueType* type : signature_.parameters) {
      std::string name = take_name(names);
      if (name == "result") name += "_out";  // the trace has that name for what is returned
      if (type->form != Form::kStruct) add_word(name, {argument, 0, type->size, type->form});
      for (const Field& field : type->fields) {
        add_word(type->fields.size() == 1 ? name : name + '.' + field.name,
                 {argument, field.offset, field.size, field.form});
      }
      ++argument;
    }
    const Form result = signature_.result != nullptr ? signature_.result->form : Form::kStruct;
    spec_ = {*table_.domain, static_cast<uint8_t>(words_.size()), static_cast<char>(result),
             operation.name, word_names_.c_str()};
  }

  void add_word(const std::string& name, const Word& word) {
    if (words_.size() == kMaxCallArgs) return;
    if (!words_.empty()) word_names_ += ',';
    word_names_ += static_cast<char>(word.form) + (' ' + name);
    words_.push_back(word);
  }

  [[nodiscard]] bool has_active_listener() const {
    return route_.shape() != Route::Shape::kNobody &&
           std::ranges::any_of(route_.listeners, [](const Listener& listener) {
             return listener.context->has(Context::kActive);
           });
  }

  [[gnu::always_inline]] void record(CallInProgress& call, const void* const* args,
                                     void* result) const {
    if (recorder_ == nullptr) {
      invoke_watched(signature_, next, args, result);
      return;
    }
    std::array<uint64_t, kMaxCallArgs> values;
    uint64_t* value = values.data();
    for (const auto& [argument, offset, size, form] : words_) {
      *value++ = word_at(static_cast<const char*>(args[argument]) + offset, size, form);
    }
    recorder_->begin_call(spec_, call.correlation(), values.data());
    call.recorded_as = &spec_;
    invoke_watched(signature_, next, args, result);
    const ValueType* type = signature_.result;
    recorder_->end_call(spec_,
                        spec_.result_type != 0 ? word_at(result, type->size, type->form) : 0);
  }

  // The thread visits tools only before and after the call, which may block for ever, and whose own
  // calls to other runtimes are to be reported.
  [[gnu::noinline]] void tell_tools(Thread& thread, CallInProgress& call, const void* const* args,
                                    void* result) const {
    std::optional<Thread::Visit> visit(thread);
    Event event(thread, table_.kind, id_, FURROW_ROOM_FOR(route_));
    event.correlate(call.correlation());

    rocprofiler_callback_tracing_hsa_api_data_t largest_payload;
    auto* const payload = reinterpret_cast<char*>(&largest_payload);
    const bool is_called = route_.shape() != Route::Shape::kOneBuffer;
    const auto same_for_all = [payload](const Tool& /*tool*/) { return payload; };
    if (is_called) {
      std::memset(payload, 0, sizeof largest_payload);
      largest_payload.size = table_.payload.size;
      lay_out(args, payload + kArgsOffset);
      event.call(ROCPROFILER_CALLBACK_PHASE_ENTER, same_for_all);
    }
    CallRecord times{};
    if (event.is_stored()) times.start_timestamp = thread.clock.now();
    visit.reset();

    record(call, args, result);

    visit.emplace(thread);
    if (event.is_stored()) times.end_timestamp = thread.clock.now();
    if (is_called) {
      if (const ValueType* type = signature_.result) {
        copy_value(payload + table_.payload.result_offset, result, *type);
      }
      event.call(ROCPROFILER_CALLBACK_PHASE_EXIT, same_for_all);
    }
    event.store(times);
    if (event.is_heard() && !call.is_held()) event.retire();
  }

  // As the operation's member of the union of arguments.
  void lay_out(const void* const* args, char* members) const {
    size_t end = 0;
    for (const ValueType* type : signature_.parameters) {
      const size_t place = place_after(end, *type);
      copy_value(members + place, *args++, *type);
      end = place + type->size;
    }
  }

  // The usual sizes are spelled out, since a copy of any size takes several times as long.
  static void copy_value(void* to, const void* from, const ValueType& type) {
    switch (type.size) {
      case 4: std::memcpy(to, from, 4); break;
      case 8: std::memcpy(to, from, 8); break;
      default: std::memcpy(to, from, type.size);
    }
  }

  const TableSpec& table_;
  int32_t id_;
  const Route& route_;
  const Signature& signature_;
  const RecorderLink* recorder_;  // null if it does not want this
  std::optional<size_t> stream_at_;
  std::vector<Word> words_;
  CallSpec spec_{};
  std::string word_names_;
};

static_assert(std::ranges::all_of(kTables, [](const TableSpec& table) {
  return table.payload.size <= sizeof(rocprofiler_callback_tracing_hsa_api_data_t);
}));

constinit std::array<std::array<std::atomic<Hook*>, kMostOperations>, kTableCount> hooks{};

}  // namespace

bool is_wanted(Table table, size_t id) {
  const TableSpec& spec = spec_of(table);
  return (spec.domain && is_recorded(*spec.domain)) ||
         route_of(spec.kind, static_cast<int32_t>(id)).shape() != Route::Shape::kNobody;
}

Function wrapped_function(Table table, size_t id) {
  const Hook* hook = hooks[index_of(table)][id];
  return hook != nullptr ? hook->next.load() : nullptr;
}

void lead_wrapper_to(Table table, size_t id, Function next) {
  std::atomic<Hook*>& hook = hooks[index_of(table)][id];
  if (hook == nullptr) hook = new Hook(table, id);
  hook.load()->next = next;
}

void trace_call(Table table, size_t id, const void* const* args, void* result) {
  hooks[index_of(table)][id].load(std::memory_order_acquire)->trace(args, result);
}

}  // namespace furrow::sdk::api
