#include "output/json_writer.h"

#include <fmt/core.h>
#include <rapidjson/writer.h>

#include <cmath>
#include <utility>

namespace furrow::output {

struct JsonWriter::Stream {
  [[nodiscard]] std::string_view text() const { return {buffer.GetString(), buffer.GetSize()}; }

  rapidjson::StringBuffer buffer;
  rapidjson::Writer<rapidjson::StringBuffer> writer{buffer};
  Output* output = nullptr;  // if null, all stays in the buffer
  bool is_in_list = false;
};

void JsonWriter::write(Output& output, const Fill& fill) {
  Stream stream;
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
  stream_.writer.StartObject();
  // In a file, each object of a list starts a line, so that people and grep can read it.
  if (was_in_list && stream_.output != nullptr) {
    stream_.buffer.Pop(1);
    stream_.output->buffer().append(stream_.text()) += "\n{";
    stream_.output->drain();
    stream_.buffer.Clear();
  }
  fill();
  stream_.writer.EndObject();
  stream_.is_in_list = was_in_list;
}

void JsonWriter::list(const std::function<void()>& fill) {
  const bool was_in_list = std::exchange(stream_.is_in_list, true);
  stream_.writer.StartArray();
  fill();
  stream_.writer.EndArray();
  stream_.is_in_list = was_in_list;
}

void JsonWriter::scalar(std::string_view text) {
  stream_.writer.String(text.data(), static_cast<rapidjson::SizeType>(text.size()));
}
void JsonWriter::scalar(int64_t number) { stream_.writer.Int64(number); }
void JsonWriter::scalar(uint64_t number) { stream_.writer.Uint64(number); }
void JsonWriter::scalar(double number) {
  std::isfinite(number) ? stream_.writer.Double(number) : stream_.writer.Null();
}
void JsonWriter::scalar(Rounded value) {
  if (!std::isfinite(value.number)) return scalar(nullptr);
  scalar(RawJson{fmt::format("{:.{}f}", value.number, value.decimals)});
}
void JsonWriter::scalar(bool truth) { stream_.writer.Bool(truth); }
void JsonWriter::scalar(std::nullptr_t) { stream_.writer.Null(); }
void JsonWriter::scalar(RawJson json) {
  stream_.writer.RawValue(json.text.data(), json.text.size(), rapidjson::kObjectType);
}

std::string json_string(std::string_view text) {
  rapidjson::StringBuffer buffer;
  rapidjson::Writer<rapidjson::StringBuffer>{buffer}.String(
      text.data(), static_cast<rapidjson::SizeType>(text.size()));
  return {buffer.GetString(), buffer.GetSize()};
}

}  // namespace furrow::output
