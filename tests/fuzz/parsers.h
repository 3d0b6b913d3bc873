// One entry point for each parser, shared by libFuzzer and by the replay that every build runs.
#pragma once

#include <array>
#include <filesystem>
#include <source_location>
#include <string>
#include <string_view>
#include <vector>

namespace furrow::fuzz {

using Seeds = std::vector<std::string>;

// Each catches only the refusals that its parser promises. Anything else is a finding.
void parse_chrome(std::string_view input);
void parse_filters(std::string_view input);
void parse_input_file(std::string_view input);
void parse_otf2(std::string_view input);
void parse_python(std::string_view input);
void parse_request(std::string_view input);
void parse_ring(std::string_view input);
void parse_nsight(std::string_view input);
void parse_rocpd(std::string_view input);
void parse_rocprofv3(std::string_view input);
void parse_symbols(std::string_view input);
void parse_stack(std::string_view input);
void parse_trace(std::string_view input);

Seeds chrome_seeds();
Seeds filter_seeds();
Seeds input_file_seeds();
Seeds otf2_seeds();
Seeds python_seeds();
Seeds request_seeds();
Seeds ring_seeds();
Seeds nsight_seeds();
Seeds rocpd_seeds();
Seeds rocprofv3_seeds();
Seeds symbols_seeds();
Seeds stack_seeds();
Seeds trace_seeds();

struct Parser {
  std::string_view name;
  void (*parse)(std::string_view input);
  Seeds (*seeds)();
};

inline constexpr std::array kParsers = {
    Parser{"chrome", parse_chrome, chrome_seeds},
    Parser{"filters", parse_filters, filter_seeds},
    Parser{"input_files", parse_input_file, input_file_seeds},
    Parser{"otf2", parse_otf2, otf2_seeds},
    Parser{"python", parse_python, python_seeds},
    Parser{"viewer", parse_request, request_seeds},
    Parser{"ring", parse_ring, ring_seeds},
    Parser{"nsight", parse_nsight, nsight_seeds},
    Parser{"rocpd", parse_rocpd, rocpd_seeds},
    Parser{"rocprofv3", parse_rocprofv3, rocprofv3_seeds},
    Parser{"symbols", parse_symbols, symbols_seeds},
    Parser{"stack", parse_stack, stack_seeds},
    Parser{"trace", parse_trace, trace_seeds},
};

// Aborts unless it holds.
void require(bool holds, std::source_location where = std::source_location::current());

// Empty at each call, and gone when the process ends.
std::filesystem::path fresh_folder(std::string_view name);

std::string contents_of(const std::filesystem::path& file);
void write_file(const std::filesystem::path& file, std::string_view bytes);
// In order of name.
std::vector<std::filesystem::path> files_in(const std::filesystem::path& folder);

// 0 if there is none.
uint8_t take_byte(std::string_view& input);
std::vector<std::string> lines_in(std::string_view input);

}  // namespace furrow::fuzz
