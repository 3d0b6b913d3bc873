#include "inprocess/sources/amd/api/call.h"

#include <unwind.h>

#include <algorithm>

namespace furrow::amd {
namespace {

constinit std::array<std::array<std::atomic<WrappedCall*>, kMostOperations>, kTableCount>
    wrapped_calls{};

// An exception from one of the program's callbacks, or a thread's cancellation, may unwind a call.
// This library's private C++ runtime cannot run destructors for the process's unwinder, so this
// frame has a personality routine of its own, which ends the call in their place.
extern "C" [[gnu::used]] _Unwind_Reason_Code furrow_end_unwound_call(int /*version*/,
                                                                     _Unwind_Action actions) {
  if ((actions & _UA_CLEANUP_PHASE) != 0) {
    CallInProgress& call = *current_call.innermost;
    if (call.recorded_as != nullptr) recorder()->end_call(*call.recorded_as, ~uint64_t{0});
    call.~CallInProgress();
  }
  return _URC_CONTINUE_UNWIND;
}

}  // namespace

WrappedCall::WrappedCall(Table of, size_t number)
    : table(of),
      id(number),
      signature(*operations_in(table)[id].signature),
      subscription(consumer::subscription_to(table, id)) {
  const auto& parameters = signature.parameters;
  const auto stream = std::ranges::find(parameters, &kValueType<hipStream_t>);
  if (stream != parameters.end()) stream_at_ = static_cast<size_t>(stream - parameters.begin());
  if (const auto domain = spec_of(table).domain; domain && amd::is_recorded(*domain)) {
    recorder_ = recorder();
    describe(operations_in(table)[id], *domain);
  }
}

void WrappedCall::describe(const Operation& operation, Domain domain) {
  const char* names = operation.parameter_names;
  uint8_t argument = 0;
  for (const ValueType* type : signature.parameters) {
    std::string name = take_name(names);
    if (name == "result") name += "_out";  // the trace has that name for what is returned
    if (type->form != Form::kStruct) add_word(name, {argument, 0, type->size, type->form});
    for (const Field& field : type->fields) {
      add_word(type->fields.size() == 1 ? name : name + '.' + field.name,
               {argument, field.offset, field.size, field.form});
    }
    ++argument;
  }
  const Form result = signature.result != nullptr ? signature.result->form : Form::kStruct;
  spec_ = {domain,
           static_cast<uint8_t>(words_.size()),
           static_cast<char>(result),
           operation.name,
           word_names_.c_str(),
           operation.role,
           operation.detail};
}

void WrappedCall::add_word(const std::string& name, const Word& word) {
  if (words_.size() == kMaxCallArgs) return;
  if (!words_.empty()) word_names_ += ',';
  word_names_ += static_cast<char>(word.form) + (' ' + name);
  words_.push_back(word);
}

[[gnu::noinline]] void WrappedCall::invoke_watched(const void* const* args, void* result) const {
  pass_on(args, result);
#ifdef __GCC_HAVE_DWARF2_CFI_ASM
  asm volatile(".cfi_personality 0x1b, furrow_end_unwound_call");  // 0x1b: a relative address
#endif
}

bool is_wanted(Table table, size_t id) {
  const auto domain = spec_of(table).domain;
  return (domain && is_recorded(*domain)) || consumer::subscription_to(table, id).has_listeners;
}

Function wrapped_function(Table table, size_t id) {
  const WrappedCall* wrapped = wrapped_calls[index_of(table)][id];
  return wrapped != nullptr ? wrapped->next.load() : nullptr;
}

void lead_wrapper_to(Table table, size_t id, Function next) {
  std::atomic<WrappedCall*>& wrapped = wrapped_calls[index_of(table)][id];
  if (wrapped == nullptr) wrapped = new WrappedCall(table, id);
  wrapped.load()->next = next;
}

// A wrapper is in use only if somebody wants it, so with no listener that is the recorder.
void trace_call(Table table, size_t id, const void* const* args, void* result) {
  const WrappedCall& wrapped = *wrapped_calls[index_of(table)][id].load(std::memory_order_acquire);
  if (wrapped.subscription.has_listeners.load(std::memory_order_acquire)) {
    return consumer::trace_call(wrapped, args, result);
  }
  CallInProgress call(wrapped.stream_in(args));
  wrapped.record(call, args, result);
}

}  // namespace furrow::amd
