// What carries numbers: counters and metadata.

#include "inprocess/sources/itt/calls.h"
#include "inprocess/support/registry.h"

namespace furrow::itt {

struct Counter {
  CounterHandle handle;
  std::atomic<uint64_t> bits;  // of its Value
};

namespace {

constinit Registry<Counter> counters;  // by domain and type, and name

template <typename Number>
Number number_at(const void* numbers, size_t index) {
  return load<Number>(static_cast<const char*>(numbers) + index * sizeof(Number));
}

Value value_at(DataType type, const void* numbers, size_t index) {
  switch (type) {
    case DataType::kU64: return Value::of_unsigned(number_at<uint64_t>(numbers, index));
    case DataType::kU32: return Value::of_unsigned(number_at<uint32_t>(numbers, index));
    case DataType::kU16: return Value::of_unsigned(number_at<uint16_t>(numbers, index));
    case DataType::kS64: return Value::of_signed(number_at<int64_t>(numbers, index));
    case DataType::kS32: return Value::of_signed(number_at<int32_t>(numbers, index));
    case DataType::kS16: return Value::of_signed(number_at<int16_t>(numbers, index));
    case DataType::kFloat: return Value::of_real(number_at<float>(numbers, index));
    case DataType::kDouble: return Value::of_real(number_at<double>(numbers, index));
    case DataType::kUnknown: break;
  }
  return {};
}

bool is_number(DataType type) { return type >= DataType::kU64 && type <= DataType::kDouble; }

// Handles of several static parts may stand for one counter.
Counter* counter_of(CounterHandle* handle) {
  if (handle == nullptr) return nullptr;
  const std::atomic_ref known(handle->counter);
  if (known.load(std::memory_order_acquire) == nullptr) {
    const CounterHandle* shared = create_counter(handle->name, handle->domain, handle->type);
    if (shared != nullptr) known.store(shared->counter, std::memory_order_release);
  }
  return known.load(std::memory_order_acquire);
}

void record(const Counter& counter, Value value) {
  static constexpr Variants kCounter("__itt_counter");
  recorder::Recorder recorder(kDomain);
  recorder.mark(kCounter[value], Named(counter.handle.domain, counter.handle.name).in(recorder),
                {value.bits});
}

void count_bad_handle() { recorder::Recorder(kDomain).count(Notice::kBadHandle); }

}  // namespace

CounterHandle* create_counter(const char* name, const char* domain, DataType type) {
  if (name == nullptr) return nullptr;
  if (!is_number(type)) type = DataType::kU64;
  domain = annotation::permanent_copy(domain);
  const uint64_t number = reinterpret_cast<uintptr_t>(domain) << 4 | static_cast<uint64_t>(type);
  auto* entry = counters.find_or_add(number, name, [=](auto& fresh) {
    fresh.value.handle = {fresh.text(), nullptr, domain, nullptr, type, &fresh.value};
  });
  return entry == nullptr ? nullptr : &entry->value.handle;
}

void add_to_counter(CounterHandle* handle, int64_t amount) {
  Counter* counter = counter_of(handle);
  if (counter == nullptr) return count_bad_handle();
  uint64_t before = counter->bits.load(std::memory_order_relaxed);
  const DataType type = counter->handle.type;
  Value after;
  do {
    const uint64_t sum = before + static_cast<uint64_t>(amount);  // wraps as the type does
    after = type == DataType::kFloat || type == DataType::kDouble
                ? Value::of_real(std::bit_cast<double>(before) + static_cast<double>(amount))
                : value_at(type, &sum, 0);
  } while (!counter->bits.compare_exchange_weak(before, after.bits, std::memory_order_relaxed));
  record(*counter, after);
}

void set_counter(CounterHandle* handle, const void* value) {
  Counter* counter = counter_of(handle);
  if (counter == nullptr || value == nullptr) return count_bad_handle();
  const Value given = value_at(counter->handle.type, value, 0);
  counter->bits.store(given.bits, std::memory_order_relaxed);
  record(*counter, given);
}

// It may be made again.
void destroy_counter(CounterHandle* handle) {
  if (Counter* counter = counter_of(handle)) counter->bits = 0;
}

void add_numbers(const DomainHandle* domain, const StringHandle* key, DataType type, size_t count,
                 const void* numbers) {
  static constexpr Variants kMetadata("__itt_metadata_add");
  if (numbers == nullptr || !is_number(type)) return count_bad_handle();
  recorder::Recorder recorder(kDomain);
  const Named named(domain, key);
  const recorder::Subject subject = named.in(recorder);
  // ITT takes a count of 0 for 1.
  for (size_t index = 0; index < std::max<size_t>(count, 1); ++index) {
    const Value value = value_at(type, numbers, index);
    recorder.mark(kMetadata[value], subject, {value.bits});
  }
}

void add_text(const DomainHandle* domain, const StringHandle* key, const char* text, size_t bytes) {
  if (text == nullptr) return count_bad_handle();
  Named named(domain, key);
  // A length of 0 or -1 means up to the terminator.
  named.set_text({text, strnlen(text, std::min(bytes - 1, kMaxTagBytes) + 1)});
  recorder::Recorder recorder(kDomain);
  recorder.mark(operation("__itt_metadata_str_add"), named.in(recorder));
}

}  // namespace furrow::itt
