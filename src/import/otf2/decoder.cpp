#include "import/otf2/decoder.h"

#include <fmt/core.h>
#include <otf2/otf2.h>
#include <unistd.h>

#include <bit>
#include <memory>
#include <vector>

#include "import/otf2/framing.h"
#include "import/otf2/record.h"
#include "trace/format/format.h"

namespace furrow::import::otf2 {
namespace {

uint64_t bits_of(OTF2_Type type, OTF2_AttributeValue value) {
  switch (type) {
    case OTF2_TYPE_UINT8: return value.uint8;
    case OTF2_TYPE_UINT16: return value.uint16;
    case OTF2_TYPE_INT8: return static_cast<uint64_t>(int64_t{value.int8});
    case OTF2_TYPE_INT16: return static_cast<uint64_t>(int64_t{value.int16});
    case OTF2_TYPE_INT32: return static_cast<uint64_t>(int64_t{value.int32});
    case OTF2_TYPE_FLOAT: return std::bit_cast<uint64_t>(double{value.float32});
    case OTF2_TYPE_UINT64:
    case OTF2_TYPE_INT64:
    case OTF2_TYPE_DOUBLE:
    case OTF2_TYPE_LOCATION: return value.uint64;
    default: return value.uint32;
  }
}

class Sender {
 public:
  explicit Sender(const File& pipe) : pipe_(pipe) {}

  void send(Kind kind, uint64_t ticks, const OTF2_AttributeList* list, auto... values) {
    constexpr size_t kBatchBytes = 32 << 10;
    fields_.clear();
    text_ = {};
    (add(values), ...);
    const uint32_t attributes = list == nullptr ? 0 : OTF2_AttributeList_GetNumberOfElements(list);
    batch_ += trace::bytes_of(RecordHeader{kind, static_cast<uint32_t>(fields_.size()), attributes,
                                           static_cast<uint32_t>(text_.size()), ticks});
    for (const uint64_t field : fields_) batch_ += trace::bytes_of(field);
    for (uint32_t at = 0; at < attributes; ++at) {
      OTF2_AttributeRef id = 0;
      OTF2_Type type = 0;
      OTF2_AttributeValue value{};
      OTF2_AttributeList_GetAttributeByIndex(list, at, &id, &type, &value);
      batch_ += trace::bytes_of(Attribute{id, type, bits_of(type, value)});
    }
    batch_ += text_;
    if (batch_.size() < kBatchBytes && kind != Kind::kEnd && kind != Kind::kFailure) return;
    if (!pipe_.write(batch_)) _exit(1);
    batch_.clear();
  }

  uint64_t events = 0;  // that were sent or are implied

 private:
  void add(std::integral auto number) {
    fields_.push_back(latest_ = static_cast<uint64_t>(number));
  }
  void add(Ending ending) { add(static_cast<uint8_t>(ending)); }
  void add(const char* text) { text_ = text == nullptr ? "" : text; }
  // In each callback an array comes after its length, and a value after its type.
  void add(OTF2_AttributeValue value) { add(bits_of(static_cast<OTF2_Type>(latest_), value)); }
  void add(const OTF2_MetricValue* values) {
    for (uint64_t at = 0; at < latest_; ++at) fields_.push_back(values[at].unsigned_int);
  }
  void add(const std::unsigned_integral auto* values) {
    fields_.insert(fields_.end(), values, values + latest_);
  }

  const File& pipe_;
  std::string batch_;
  std::vector<uint64_t> fields_;
  std::string_view text_;
  uint64_t latest_ = 0;
};

template <Kind kKind, typename... Values>
OTF2_CallbackCode on_definition(void* sender, Values... values) {
  static_cast<Sender*>(sender)->send(kKind, 0, nullptr, values...);
  return OTF2_CALLBACK_SUCCESS;
}

template <Kind kKind, typename... Values>
OTF2_CallbackCode on_event(OTF2_LocationRef /*location*/, OTF2_TimeStamp ticks,
                           uint64_t /*position*/, void* sender, OTF2_AttributeList* attributes,
                           Values... values) {
  ++static_cast<Sender*>(sender)->events;
  static_cast<Sender*>(sender)->send(kKind, ticks, attributes, values...);
  return OTF2_CALLBACK_SUCCESS;
}

template <typename... Values>
OTF2_CallbackCode on_implied(OTF2_LocationRef /*location*/, OTF2_TimeStamp /*ticks*/,
                             uint64_t /*position*/, void* sender, Values... /*values*/) {
  ++static_cast<Sender*>(sender)->events;
  return OTF2_CALLBACK_SUCCESS;
}

// One for each location, since a reader keeps the mappings of all that it has read.
struct Reader {
  explicit Reader(const std::filesystem::path& anchor)
      : owner(OTF2_Reader_Open(anchor.c_str()), OTF2_Reader_Close), get(owner.get()) {
    if (get == nullptr) return;
    OTF2_Reader_SetSerialCollectiveCallbacks(get);
    OTF2_Reader_GetChunkSize(get, &event_chunk_bytes, &definition_chunk_bytes);
  }

  // Null if it can be read.
  [[nodiscard]] const char* fault() const {
    const auto is_possible = [](uint64_t bytes) {
      return bytes >= OTF2_CHUNK_SIZE_MIN && bytes <= OTF2_CHUNK_SIZE_MAX;
    };
    if (!is_possible(event_chunk_bytes) || !is_possible(definition_chunk_bytes)) {
      return "libotf2 " OTF2_VERSION
             " cannot open it: it is damaged, packed, in SIONlib's files, or of a later version";
    }
    OTF2_FileSubstrate substrate = 0;
    OTF2_Reader_GetFileSubstrate(get, &substrate);
    if (substrate == OTF2_SUBSTRATE_POSIX) return nullptr;
    return "it is in SIONlib's files; record it with SCOREP_TRACING_USE_SION=false";
  }

  std::unique_ptr<OTF2_Reader, decltype(&OTF2_Reader_Close)> owner;
  OTF2_Reader* get;
  uint64_t event_chunk_bytes = 0;
  uint64_t definition_chunk_bytes = 0;
};

// They give libotf2 the location's clock offsets, and map its ids to those of the archive.
bool read_mappings(const Reader& reader, const std::filesystem::path& file, uint64_t location) {
  const Framing framing = framing_of(file, FileKind::kDefinitions, reader.definition_chunk_bytes);
  if (!framing.has_end || framing.records == 0) return framing.has_end;
  OTF2_Reader_OpenDefFiles(reader.get);
  OTF2_DefReader* definitions = OTF2_Reader_GetDefReader(reader.get, location);
  uint64_t read = 0;
  return definitions != nullptr &&
         OTF2_Reader_ReadLocalDefinitions(reader.get, definitions, framing.records, &read) ==
             OTF2_SUCCESS;
}

const OTF2_EvtReaderCallbacks* event_callbacks() {
  static OTF2_EvtReaderCallbacks* const kCallbacks = [] {
    OTF2_EvtReaderCallbacks* all = OTF2_EvtReaderCallbacks_New();
#define FURROW_SENT(name) OTF2_EvtReaderCallbacks_Set##name##Callback(all, on_event<Kind::k##name>);
#define FURROW_IMPLIED(name) OTF2_EvtReaderCallbacks_Set##name##Callback(all, on_implied);
    FURROW_OTF2_EVENTS(FURROW_SENT)
    FURROW_OTF2_IMPLIED_EVENTS(FURROW_IMPLIED)
#undef FURROW_SENT
#undef FURROW_IMPLIED
    return all;
  }();
  return kCallbacks;
}

}  // namespace

std::filesystem::path file_of(const std::filesystem::path& anchor, uint64_t location,
                              std::string_view extension) {
  return anchor.parent_path() / anchor.stem() / fmt::format("{}{}", location, extension);
}

void decode_definitions(const std::filesystem::path& anchor, const File& pipe) {
  Sender sender(pipe);
  const Reader reader(anchor);
  if (const char* fault = reader.fault()) return sender.send(Kind::kFailure, 0, nullptr, fault);
  char* creator = nullptr;
  OTF2_Reader_GetCreator(reader.get, &creator);
  sender.send(Kind::kCreator, 0, nullptr, static_cast<const char*>(creator));

  const Framing framing = framing_of(std::filesystem::path(anchor).replace_extension(".def"),
                                     FileKind::kDefinitions, reader.definition_chunk_bytes);
  OTF2_GlobalDefReader* definitions =
      framing.records == 0 ? nullptr : OTF2_Reader_GetGlobalDefReader(reader.get);
  if (definitions == nullptr) return sender.send(Kind::kEnd, 0, nullptr, Ending::kCut);
  OTF2_GlobalDefReaderCallbacks* all = OTF2_GlobalDefReaderCallbacks_New();
#define FURROW_SENT(name) \
  OTF2_GlobalDefReaderCallbacks_Set##name##Callback(all, on_definition<Kind::k##name>);
  FURROW_OTF2_DEFINITIONS(FURROW_SENT)
#undef FURROW_SENT
  OTF2_Reader_RegisterGlobalDefCallbacks(reader.get, definitions, all, &sender);
  uint64_t read = 0;
  OTF2_Reader_ReadGlobalDefinitions(reader.get, definitions, framing.records, &read);
  const bool is_whole = framing.has_end && read == framing.records;
  sender.send(Kind::kEnd, 0, nullptr, is_whole ? Ending::kWhole : Ending::kCut);
}

void decode_events(const std::filesystem::path& anchor, uint64_t location, bool needs_mappings,
                   const File& pipe) {
  Sender sender(pipe);
  const Reader reader(anchor);
  if (const char* fault = reader.fault()) return sender.send(Kind::kFailure, 0, nullptr, fault);
  const Framing framing =
      framing_of(file_of(anchor, location, ".evt"), FileKind::kEvents, reader.event_chunk_bytes);
  uint64_t read = 0;
  if (framing.records != 0) {
    OTF2_Reader_SelectLocation(reader.get, location);
    OTF2_Reader_OpenEvtFiles(reader.get);
    OTF2_EvtReader* events = OTF2_Reader_GetEvtReader(reader.get, location);
    if (needs_mappings && !read_mappings(reader, file_of(anchor, location, ".def"), location))
      return sender.send(Kind::kEnd, 0, nullptr, Ending::kNoMappings, framing.records);
    if (events != nullptr) {
      OTF2_Reader_RegisterEvtCallbacks(reader.get, events, event_callbacks(), &sender);
      OTF2_Reader_ReadLocalEvents(reader.get, events, framing.records, &read);
    }
  }
  const bool is_whole = framing.has_end && read == framing.records;
  sender.send(Kind::kEnd, 0, nullptr, is_whole ? Ending::kWhole : Ending::kCut,
              read - std::min(read, sender.events));
}

}  // namespace furrow::import::otf2
