// What happens between a wrapper and the function that it wraps.
#pragma once

#include <string>
#include <vector>

#include "inprocess/sources/amd/consumer.h"
#include "inprocess/sources/amd/recorder.h"

namespace furrow::amd {

inline constexpr size_t kMostOperations = ROCPROFILER_HIP_RUNTIME_API_ID_LAST;

// An operation whose wrapper is in use. It is never destroyed. Its functions are given the address
// of each argument.
class WrappedCall {
 public:
  WrappedCall(Table of, size_t number);

  [[nodiscard]] bool is_recorded() const { return recorder_ != nullptr; }
  [[nodiscard]] uint64_t stream_in(const void* const* args) const {
    return stream_at_ ? number_at<uint64_t>(args[*stream_at_]) : 0;
  }

  // Makes the call with no id, and tells nobody.
  void pass_on(const void* const* args, void* result) const {
    signature.invoke(next, args, result);
  }

  // Makes the call, and tells the recorder if it wants it.
  [[gnu::always_inline]] void record(CallInProgress& call, const void* const* args,
                                     void* result) const {
    if (recorder_ == nullptr) {
      invoke_watched(args, result);
      return;
    }
    std::array<uint64_t, kMaxCallArgs> values;
    uint64_t* value = values.data();
    for (const auto& [argument, offset, size, form] : words_) {
      *value++ = word_at(static_cast<const char*>(args[argument]) + offset, size, form);
    }
    recorder_->begin_call(spec_, call.correlation(), values.data());
    call.recorded_as = &spec_;
    invoke_watched(args, result);
    const ValueType* type = signature.result;
    recorder_->end_call(spec_,
                        spec_.result_type != 0 ? word_at(result, type->size, type->form) : 0);
  }

  const Table table;
  const size_t id;
  const Signature& signature;
  const consumer::Subscription& subscription;
  std::atomic<Function> next{nullptr};

 private:
  // An argument, or a field of one, as the recorder takes it.
  struct Word {
    uint8_t argument;
    uint8_t offset;
    uint8_t size;
    Form form;
  };

  void describe(const Operation& operation, Domain domain);
  void add_word(const std::string& name, const Word& word);
  void invoke_watched(const void* const* args, void* result) const;

  const RecorderLink* recorder_ = nullptr;  // null if it does not want this
  std::optional<size_t> stream_at_;
  std::vector<Word> words_;
  CallSpec spec_{};
  std::string word_names_;
};

// Whether the consumer or the recorder wants the operation.
bool is_wanted(Table table, size_t id);

// The function that the operation's wrapper leads to, or null if it has not been in use.
Function wrapped_function(Table table, size_t id);
void lead_wrapper_to(Table table, size_t id, Function next);

void trace_call(Table table, size_t id, const void* const* args, void* result);

}  // namespace furrow::amd
