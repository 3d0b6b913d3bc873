// Ledgers as bytes, for the processes that share a diagnosis. All of these have the same threads at
// the same indices, but places of their own.
#pragma once

#include <bit>
#include <ranges>
#include <string>
#include <type_traits>

#include "analysis/ledger/ledger.h"
#include "trace/payload.h"

namespace furrow::analysis {

// A structure is packed as the fields that its overload of `fields` visits.
template <typename Visit>
void fields(trace::Window& of, Visit& visit) {
  visit(of.from_ns, of.to_ns);
}

template <typename Visit>
void fields(Moment& of, Visit& visit) {
  visit(of.thread, of.start_ns, of.end_ns);
}

template <typename First, typename Second, typename Visit>
void fields(std::pair<First, Second>& of, Visit& visit) {
  visit(of.first, of.second);
}

class LedgerPacker {
 public:
  template <typename... Values>
  void operator()(const Values&... values) {
    (put(values), ...);
  }
  [[nodiscard]] std::string bytes() const { return std::string(out_.bytes()); }

 private:
  void put(const std::string& text) { out_.text(text); }
  void put(const trace::Thread* thread) { out_.number(thread == nullptr ? 0 : thread->index + 1); }
  void put(const Place* place) {
    const auto [entry, is_new] = numbers_.try_emplace(place, numbers_.size());
    out_.number(entry->second);
    if (is_new) (*this)(place->name, place->domain, place->role);
  }

  template <typename Value>
  void put(const Value& value) {
    if constexpr (std::is_integral_v<Value> || std::is_enum_v<Value>) {
      out_.number(static_cast<uint64_t>(value));
    } else if constexpr (std::ranges::range<Value>) {
      out_.number(value.size());
      for (const auto& item : value) put(item);
    } else if constexpr (requires { value.has_value(); }) {
      put(value.has_value());
      if (value) put(*value);
    } else {
      fields(const_cast<Value&>(value), *this);
    }
  }

  trace::PayloadWriter out_;
  std::unordered_map<const Place*, size_t> numbers_{{nullptr, 0}};
};

class LedgerUnpacker {
 public:
  LedgerUnpacker(std::string_view bytes, const trace::Trace& trace, Places& places)
      : in_(bytes), trace_(trace), places_(places) {}

  template <typename... Values>
  void operator()(Values&... values) {
    (get(values), ...);
  }

 private:
  void get(std::string& text) { text = in_.text(); }
  void get(const trace::Thread*& thread) {
    const uint64_t number = in_.number_below(trace_.threads.size() + 1);
    thread = number == 0 ? nullptr : &trace_.threads[number - 1];
  }
  void get(const Place*& place) {
    const uint64_t number = in_.number_below(seen_.size() + 1);
    if (number == seen_.size()) {
      Place fresh{};
      (*this)(fresh.name, fresh.domain, fresh.role);
      seen_.push_back(&places_[std::move(fresh)]);
    }
    place = seen_[number];
  }

  template <typename Value>
  void get(Value& value) {
    if constexpr (std::is_integral_v<Value> || std::is_enum_v<Value>) {
      value = static_cast<Value>(in_.number());
    } else if constexpr (requires { typename Value::mapped_type; }) {
      for (uint64_t count = in_.number(); count > 0; --count) {
        typename Value::key_type key{};
        get(key);
        get(value[key]);
      }
    } else if constexpr (std::ranges::range<Value>) {
      value.resize(in_.number());
      for (auto& item : value) get(item);
    } else if constexpr (requires { value.has_value(); }) {
      if (in_.number() != 0) get(value.emplace());
    } else {
      fields(value, *this);
    }
  }

  trace::PayloadReader in_;
  const trace::Trace& trace_;
  Places& places_;
  std::vector<const Place*> seen_{nullptr};
};

template <typename Value>
std::string pack(const Value& value) {
  LedgerPacker packer;
  packer(value);
  return packer.bytes();
}

template <typename Value>
void unpack(std::string_view bytes, const trace::Trace& trace, Places& places, Value& value) {
  LedgerUnpacker(bytes, trace, places)(value);
}

}  // namespace furrow::analysis
