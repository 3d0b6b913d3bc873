#include "output/export/perfetto/sequence.h"

#include <array>
#include <protozero/varint.hpp>

namespace furrow::output::perfetto {
namespace {

void encode_packet(uint32_t sequence, uint32_t flags, uint32_t field, std::string_view message,
                   std::string& out) {
  out.clear();
  protozero::pbf_writer writer(out);
  writer.add_uint32(packet::kSequenceId, sequence);
  if (flags != 0) writer.add_uint32(packet::kSequenceFlags, flags);
  writer.add_message(field, message.data(), message.size());
}

constexpr char key_of(uint32_t field, protozero::pbf_wire_type type) {
  return static_cast<char>(field << 3 | static_cast<uint32_t>(type));
}

}  // namespace

Sequence::Sequence(Output& output, uint32_t id) : output_(output), id_(id) {
  write_packet(packet::kStateCleared, packet::kInternedData, "");
}

uint64_t Sequence::intern(interned::Table table, const std::string& text) {
  auto& ids = tables_[table];
  const auto [entry, is_new] = ids.try_emplace(text, ids.size() + 1);
  if (is_new) {
    define(table, entry->second,
           [&](protozero::pbf_writer& string) { string.add_string(interned::kName, text); });
    interned_bytes_ += 2 * sizeof *entry + text.size();
  }
  return entry->second;
}

void Sequence::define(interned::Table table, uint64_t id,
                      const std::function<void(protozero::pbf_writer&)>& fill) {
  std::string data;
  {
    protozero::pbf_writer tables(data);
    protozero::pbf_writer entry(tables, static_cast<uint32_t>(table));
    entry.add_uint64(interned::kIid, id);
    fill(entry);
  }
  write_packet(packet::kNeedsState, packet::kInternedData, data);
}

void Sequence::forget_strings_if_many() {
  constexpr size_t kMostBytes = 8 << 20;
  if (interned_bytes_ < kMostBytes) return;
  tables_.clear();
  interned_bytes_ = 0;
  write_packet(packet::kStateCleared, packet::kInternedData, "");
}

void Sequence::write_track(std::string_view descriptor) {
  write_packet(0, packet::kTrackDescriptor, descriptor);
}

void Sequence::write_packet(uint32_t flags, uint32_t field, std::string_view message) {
  encode_packet(id_, flags, field, message, scratch_);
  protozero::pbf_writer(output_.buffer()).add_message(kTracePacket, scratch_);
  output_.drain();
}

void Sequence::prepare_event(std::string_view message, std::string& prepared,
                             uint32_t field) const {
  encode_packet(id_, packet::kNeedsState, field, message, prepared);
}

void Sequence::write_event(uint64_t ns, std::string_view prepared) {
  using protozero::pbf_wire_type;
  std::array<char, 2 + 2 * protozero::max_varint_length> head;  // NOLINT(*-member-init)
  char* end = head.data();
  *end++ = key_of(kTracePacket, pbf_wire_type::length_delimited);
  end += protozero::add_varint_to_buffer(
      end, 1 + static_cast<size_t>(protozero::length_of_varint(ns)) + prepared.size());
  *end++ = key_of(packet::kTimestamp, pbf_wire_type::varint);
  end += protozero::add_varint_to_buffer(end, ns);
  output_.buffer().append(head.data(), static_cast<size_t>(end - head.data())).append(prepared);
  output_.drain();
}

}  // namespace furrow::output::perfetto
