// Tables of the names of tracing kinds and their operations. Part of Furrow; MIT licence.
#pragma once

#include <rocprofiler-sdk/buffer_tracing.h>
#include <rocprofiler-sdk/callback_tracing.h>
#include <rocprofiler-sdk/fwd.h>

#include <rocprofiler-sdk/cxx/details/mpl.hpp>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

namespace rocprofiler::sdk {

constexpr auto success_v = ROCPROFILER_STATUS_SUCCESS;

namespace utility {

// One kind, indexed by operation. An index past the end throws std::out_of_range.
template <typename EnumT, typename ValueT = std::string_view>
struct name_info_impl {
  using support_type = mpl::string_support<ValueT>;
  using enum_type = EnumT;
  using value_type = ValueT;
  using return_type = typename support_type::return_type;
  using item_type = std::pair<rocprofiler_tracing_operation_t, const value_type*>;
  using item_array_t = std::vector<item_type>;
  static_assert(support_type::value, "names are const char*, std::string_view or std::string");

  return_type operator()() const { return name; }
  return_type operator()(size_t operation) const { return operations.at(operation); }
  return_type operator[](size_t operation) const { return operations.at(operation); }

  item_array_t items() const {
    item_array_t all;
    for (const auto& operation : operations) {
      all.emplace_back(static_cast<rocprofiler_tracing_operation_t>(all.size()), &operation);
    }
    return all;
  }

  EnumT value{};
  value_type name{};
  std::vector<value_type> operations{};
};

// Every kind, indexed by its enumerator. Numbers that were skipped have empty names.
template <typename EnumT, typename ValueT = std::string_view>
struct name_info {
  using value_type = name_info_impl<EnumT, ValueT>;
  using enum_type = EnumT;
  using support_type = typename value_type::support_type;
  using return_type = typename value_type::return_type;
  using item_type = const value_type*;
  using item_array_t = std::vector<item_type>;

  void emplace(EnumT kind, const char* name) { row(kind).name = support_type{}(name); }
  void emplace(EnumT kind, rocprofiler_tracing_operation_t operation, const char* name) {
    grow_to(row(kind).operations, static_cast<size_t>(operation)) = support_type{}(name);
  }

  return_type at(EnumT kind) const { return kinds_.at(static_cast<size_t>(kind)).name; }
  return_type at(EnumT kind, rocprofiler_tracing_operation_t operation) const {
    return kinds_.at(static_cast<size_t>(kind))[static_cast<size_t>(operation)];
  }
  value_type& operator[](size_t kind) { return kinds_.at(kind); }
  const value_type& operator[](size_t kind) const { return kinds_.at(kind); }

  item_array_t items() const {
    item_array_t all;
    for (const auto& kind : kinds_) all.push_back(&kind);
    return all;
  }

  size_t size() const { return kinds_.size(); }
  auto begin() { return kinds_.begin(); }
  auto begin() const { return kinds_.begin(); }
  auto end() { return kinds_.end(); }
  auto end() const { return kinds_.end(); }

 private:
  template <typename T>
  static T& grow_to(std::vector<T>& list, size_t index) {
    list.resize(std::max(list.size(), index + 1));
    return list.at(index);
  }

  value_type& row(EnumT kind) {
    auto& found = grow_to(kinds_, static_cast<size_t>(kind));
    found.value = kind;
    return found;
  }

  std::vector<value_type> kinds_{};
};

}  // namespace utility

template <typename T = std::string_view>
using callback_name_info_t = utility::name_info<rocprofiler_callback_tracing_kind_t, T>;
template <typename T = std::string_view>
using buffer_name_info_t = utility::name_info<rocprofiler_buffer_tracing_kind_t, T>;
using callback_name_info = callback_name_info_t<>;
using buffer_name_info = buffer_name_info_t<>;

namespace furrow_details {

template <typename Table, auto each_kind, auto kind_name, auto each_operation, auto operation_name>
Table collect_names() {
  using Kind = typename Table::enum_type;
  struct Add {
    static int operation(Kind of, rocprofiler_tracing_operation_t number, void* table) {
      const char* name = nullptr;
      if (operation_name(of, number, &name, nullptr) == success_v) {
        static_cast<Table*>(table)->emplace(of, number, name);
      }
      return 0;
    }
    static int kind(Kind number, void* table) {
      const char* name = nullptr;
      if (kind_name(number, &name, nullptr) == success_v) {
        static_cast<Table*>(table)->emplace(number, name);
      }
      each_operation(number, operation, table);
      return 0;
    }
  };
  Table table;
  each_kind(Add::kind, &table);
  return table;
}

}  // namespace furrow_details

template <typename T = std::string_view>
callback_name_info_t<T> get_callback_tracing_names() {
  return furrow_details::collect_names<callback_name_info_t<T>,
                                       rocprofiler_iterate_callback_tracing_kinds,
                                       rocprofiler_query_callback_tracing_kind_name,
                                       rocprofiler_iterate_callback_tracing_kind_operations,
                                       rocprofiler_query_callback_tracing_kind_operation_name>();
}

template <typename T = std::string_view>
buffer_name_info_t<T> get_buffer_tracing_names() {
  return furrow_details::collect_names<buffer_name_info_t<T>,
                                       rocprofiler_iterate_buffer_tracing_kinds,
                                       rocprofiler_query_buffer_tracing_kind_name,
                                       rocprofiler_iterate_buffer_tracing_kind_operations,
                                       rocprofiler_query_buffer_tracing_kind_operation_name>();
}

}  // namespace rocprofiler::sdk
