// Checks the parts of the C++ layer that need no other library. Prints each check that fails.
#include <cstdio>
#include <list>
#include <map>
#include <memory>
#include <rocprofiler-sdk/cxx/details/join.hpp>
#include <rocprofiler-sdk/cxx/details/tokenize.hpp>
#include <rocprofiler-sdk/cxx/hash.hpp>
#include <rocprofiler-sdk/cxx/name_info.hpp>
#include <rocprofiler-sdk/cxx/operators.hpp>
#include <rocprofiler-sdk/cxx/utility.hpp>
#include <set>

#define CHECK(...) ((__VA_ARGS__) || std::printf("line %d: %s\n", __LINE__, #__VA_ARGS__))

using namespace rocprofiler::sdk;
using Words = std::vector<std::string>;
using Views = std::vector<std::string_view>;

static_assert(mpl::is_string_type<const char (&)[3]>::value && !mpl::is_string_type<int*>::value);
static_assert(mpl::can_stringify<int>::value && !mpl::supports_ostream<Words>::value);
static_assert(mpl::is_iterable<Words>::value && !mpl::is_iterable<int>{}());
static_assert(mpl::has_traits<std::string>(0) && !mpl::has_traits<Words>(0));
static_assert(mpl::has_value_type<Words>(0) && !mpl::has_value_type<int>(0));
static_assert(mpl::has_key_type<std::set<int>>(0) && !mpl::has_mapped_type<std::set<int>>(0));
static_assert(mpl::is_same_unqualified_identity<const int&, int>::value);
static_assert(!mpl::string_support<int>::value);

template <typename Function>
bool out_of_range(Function function) {
  try {
    function();
  } catch (const std::out_of_range&) {
    return true;
  }
  return false;
}

template <typename T>
void check_order(const T& low, const T& high) {
  const auto all = [](const T& a, const T& b) {
    return std::array{a == b, a != b, (a < b), a <= b, (a > b), a >= b};
  };
  CHECK(all(low, high) == std::array{false, true, true, true, false, false});
  CHECK(all(high, low) == std::array{false, true, false, false, true, true});
  CHECK(all(low, T{low}) == std::array{true, false, false, true, false, true});
}

template <typename... Handles>
void check_handles() {
  (check_order(Handles{1}, Handles{uint64_t{1} << 63}), ...);
  CHECK(((std::hash<Handles>{}({42}) == 42) && ...));
}

void comparisons() {
  check_handles<rocprofiler_address_t, rocprofiler_agent_id_t, rocprofiler_buffer_id_t,
                rocprofiler_callback_thread_t, rocprofiler_context_id_t, rocprofiler_counter_id_t,
                rocprofiler_profile_config_id_t, rocprofiler_queue_id_t, hsa_agent_t>();
#if __has_include(<hsa/hsa_ext_amd.h>)
  check_handles<hsa_signal_t, hsa_executable_t, hsa_region_t, hsa_amd_memory_pool_t>();
#endif
  check_order<rocprofiler_dim3_t>({9, 1, 1}, {1, 2, 5});
  check_order<rocprofiler_dim3_t>({1, 2, 3}, {3, 2, 1});
  check_order<rocprofiler_dim3_t>({2, 2, 2}, {1U << 31, 1U << 31, 4});
  rocprofiler_agent_v0_t first{}, second{};
  first.node_id = 5;
  second.id = {1};
  check_order(first, second);
}

template <typename Name>
void name_tables() {
  constexpr auto early = ROCPROFILER_CALLBACK_TRACING_HSA_CORE_API;
  constexpr auto late = ROCPROFILER_CALLBACK_TRACING_OMPT;
  callback_name_info_t<Name> names;
  names.emplace(late, "late");
  names.emplace(late, 2, "two");
  names.emplace(late, 0, "zero");
  names.emplace(early, nullptr);
  const auto is = [](const Name& name, std::string_view text) { return name == text; };
  CHECK(names.size() == late + 1 && names.items().at(late) == &names[late]);
  CHECK(is(names.at(late), "late") && is(names[late](), "late") && names[late].value == late);
  CHECK(is(names.at(late, 2), "two") && is(names[late][0], "zero") && is(names[late](2), "two"));
  CHECK(mpl::is_empty(names.at(early)) && mpl::is_empty(names.at(late, 1)));
  CHECK(names[late].items().at(2).first == 2 && is(*names[late].items().at(2).second, "two"));
  CHECK(out_of_range([&] { names.at(late, 3); }) && out_of_range([&] { names[99]; }));
  CHECK(out_of_range([&] { names.emplace(late, -1, "bad"); }) && is(names.at(late, 2), "two"));
}

void containers() {
  std::vector<std::unique_ptr<int>> owners;
  std::set<int> numbers;
  CHECK(*mpl::emplace(owners, std::make_unique<int>(4)) == 4 && mpl::emplace(numbers, 1).second);
  CHECK(mpl::reserve(owners, 50U) && owners.capacity() >= 50 && !mpl::reserve(numbers, 50U));
  CHECK(mpl::is_empty("") && mpl::is_empty(Words{}) && !mpl::is_empty("a") && !mpl::is_empty(0));
}

void parsing() {
  using parse::from_string, parse::str_transform, parse::tokenize;
  CHECK(from_string<int>("-12") == -12 && from_string<double>(std::string{"1.5"}) == 1.5);
  CHECK(from_string<int>("x") == 0 && from_string<int>(nullptr) == 0);
  CHECK(tokenize(" a,b;;'c' d") == Words{"a", "b", "c", "d"});
  CHECK(tokenize("").empty() && tokenize("a b", "") == Words{"a b"});
  CHECK(tokenize<std::set<std::string_view>>("b:a:b", ":") == std::set<std::string_view>{"a", "b"});
  CHECK(tokenize("a b", " ", [](std::string&& word) { return word + "!"; }) == Words{"a!", "b!"});
  CHECK(tokenize<std::vector<int>, std::string>("1 22", " ", [](const std::string& word) {
          return from_string<int>(word);
        }) == std::vector{1, 22});
  CHECK(tokenize("a::b->::c::", Views{"::", "->"}) == Words{"a", "b", "", "c", ""});
  CHECK(tokenize("a::b", Views{":", "::"}) == Words{"a", "", "b"});
  CHECK(tokenize("a--b", Words{"", "--"}) == Words{"a", "b"});
  const auto wrap = [](const std::string& text) { return "<" + text + ">"; };
  CHECK(str_transform("a ${x} ${y} ${z", "${", "}", wrap) == "a <${x>} <${y>} ${z");
  CHECK(str_transform("a%b%", "%", "", wrap) == "a<%>b<%>");
  CHECK(str_transform("ab", "", "", wrap) == "ab");
}

void joining() {
  CHECK(join::join(", ", 1, "a", std::string{"b"}, true, 2.5) == "1, a, b, true, 2.5");
  CHECK(join::join('-', "", "-a", Words{}, 'b') == "-a-b");
  CHECK(join::join(std::string{"--"}, "", 1) == "1");
  CHECK(join::join({"|", "<", ">"}, 1, 2) == "<1|2>" && join::join({"|", "<", ">"}).empty());
  CHECK(join::join<join::QuoteStrings>({"|", "<", ">"}, "", Words{"a"}, 1) == R"(<""|["a"]|1>)");
  CHECK(join::join(" ", std::map<int, std::list<int>>{{1, {2, 3}}, {4, {}}}) ==
        "[{1, [2, 3]}, {4, []}]");
  CHECK(join::join(join::array_config{"+", "(", ")"}, Views{"a", "b"}) == "(a+b)");
  join::config style{join::generic_config{" "}, join::pair_config{"="}};
  style.flags = std::ios_base::hex;
  CHECK(join::join(style, std::pair{"n", 255}, true) == "n=ff 1");
  CHECK(join::quoted(7) == R"("7")" && join::quoted("") == R"("")");
}

void hexadecimal() {
  struct Grouped : std::numpunct<char> {
    std::string do_grouping() const override { return "\2"; }
  };
  std::locale::global(std::locale(std::locale::classic(), new Grouped));
  CHECK(utility::as_hex(0xabcde) == "0xabcde" && utility::as_hex(0) == "0x0");
  CHECK(utility::as_hex(reinterpret_cast<void*>(255), 4) == "0x00ff");
}

int main() {
  comparisons();
  name_tables<const char*>();
  name_tables<std::string_view>();
  name_tables<std::string>();
  containers();
  parsing();
  joining();
  hexadecimal();
  std::puts("done");
}
