#include "output/json_writer.h"

#include <fmt/core.h>
#include <rapidjson/writer.h>

#include <algorithm>
#include <cmath>
#include <utility>

namespace furrow::output {

namespace {
using RapidWriter = rapidjson::Writer<rapidjson::StringBuffer>;
}

struct JsonWriter::Stream {
  [[nodiscard]] std::string_view text() const { return {buffer.GetString(), buffer.GetSize()}; }

  // The writer puts a colon or a comma before the value, and has no setting for a space after it.
  template <typename Write, typename... Args>
  void put(Write write, Args... args) {
    const size_t start = buffer.GetSize();
    std::invoke(write, writer, args...);
    if (!is_spaced || (text()[start] != ':' && text()[start] != ',')) return;
    char* space = buffer.Push(1);
    *space = ' ';
    std::rotate(space - (buffer.GetSize() - start - 2), space, space + 1);
  }

  rapidjson::StringBuffer buffer;
  RapidWriter writer{buffer};
  Output* output = nullptr;  // if null, all stays in the buffer
  bool is_spaced = false;
  bool is_in_list = false;
};

void JsonWriter::write(Output& output, const Fill& fill) { write_file(output, fill, true); }
void JsonWriter::write_compact(Output& output, const Fill& fill) {
  write_file(output, fill, false);
}

void JsonWriter::write_file(Output& output, const Fill& fill, bool is_spaced) {
  Stream stream;
  stream.is_spaced = is_spaced;
  stream.output = &output;
  JsonWriter json(stream);
  json.object([&] { fill(json); });
  output.buffer().append(stream.text()) += '\n';
}

std::string JsonWriter::text(const Fill& fill) {
  Stream stream;
  JsonWriter json(stream);
  json.object([&] { fill(json); });
  return std::string(stream.text());
}

void JsonWriter::object(const std::function<void()>& fill) {
  const bool was_in_list = std::exchange(stream_.is_in_list, false);
  // In a file, each object of a list starts a line, so that people and grep can read it.
  if (was_in_list && stream_.output != nullptr) {
    stream_.writer.StartObject();
    stream_.buffer.Pop(1);
    stream_.output->buffer().append(stream_.text()) += "\n{";
    stream_.output->drain();
    stream_.buffer.Clear();
  } else {
    stream_.put(&RapidWriter::StartObject);
  }
  fill();
  stream_.writer.EndObject();
  stream_.is_in_list = was_in_list;
}

void JsonWriter::list(const std::function<void()>& fill) {
  const bool was_in_list = std::exchange(stream_.is_in_list, true);
  stream_.put(&RapidWriter::StartArray);
  fill();
  stream_.writer.EndArray();
  stream_.is_in_list = was_in_list;
}

void JsonWriter::scalar(std::string_view text) {
  stream_.put([text](RapidWriter& writer) {
    writer.String(text.data(), static_cast<rapidjson::SizeType>(text.size()));
  });
}
void JsonWriter::scalar(int64_t number) { stream_.put(&RapidWriter::Int64, number); }
void JsonWriter::scalar(uint64_t number) { stream_.put(&RapidWriter::Uint64, number); }
void JsonWriter::scalar(double number) {
  std::isfinite(number) ? stream_.put(&RapidWriter::Double, number)
                        : stream_.put(&RapidWriter::Null);
}
void JsonWriter::scalar(Rounded value) {
  if (!std::isfinite(value.number)) return scalar(nullptr);
  scalar(RawJson{fmt::format("{:.{}f}", value.number, value.decimals)});
}
void JsonWriter::scalar(bool truth) { stream_.put(&RapidWriter::Bool, truth); }
void JsonWriter::scalar(std::nullptr_t) { stream_.put(&RapidWriter::Null); }
void JsonWriter::scalar(RawJson json) {
  stream_.put(&RapidWriter::RawValue, json.text.data(), json.text.size(), rapidjson::kObjectType);
}

std::string json_string(std::string_view text) {
  rapidjson::StringBuffer buffer;
  RapidWriter{buffer}.String(text.data(), static_cast<rapidjson::SizeType>(text.size()));
  return {buffer.GetString(), buffer.GetSize()};
}

}  // namespace furrow::output
