// furrow-parquet FOLDER: makes the folder, and in it Parquet files of the batches on standard
// input.
#include <arrow/api.h>
#include <arrow/io/file.h>
#include <arrow/util/bitmap_generate.h>
#include <arrow/util/config.h>
#include <arrow/util/io_util.h>
#include <arrow/util/thread_pool.h>
#include <malloc.h>
#include <parquet/arrow/writer.h>
#include <sys/stat.h>

#include <cstdio>
#include <map>
#include <span>
#include <system_error>

#include "output/export/parquet/batch.h"

namespace furrow::output::columns {
namespace {

void check(const arrow::Status& status) {
  if (status.ok()) return;
  const int error = arrow::internal::ErrnoFromStatus(status);
  throw std::runtime_error(error != 0 ? std::generic_category().message(error) : status.message());
}

template <typename Value>
Value checked(arrow::Result<Value> result) {
  check(result.status());
  return std::move(result).ValueUnsafe();
}

// A batch as Arrow's columns, which borrow its memory.
class Table {
 public:
  explicit Table(const Batch& batch) : batch_(batch), length_(static_cast<int64_t>(batch.rows())) {
    const auto source = [&](size_t row) -> const Source& {
      return batch.sources[batch.source[row]];
    };
    const auto wrap = [](const auto& list) { return arrow::Buffer::Wrap(list); };
    for (size_t column = 0; column < kTextColumns.size(); ++column) add_text(column);
    add("pid", arrow::int64(), numbers<int64_t>([&](size_t row) { return source(row).pid; }));
    add("tid", arrow::int64(), numbers<int64_t>([&](size_t row) { return source(row).tid; }));
    add("start_ns", arrow::int64(), wrap(batch.start_ns));
    add("end_ns", arrow::int64(), wrap(batch.end_ns));
    add("duration_ns", arrow::int64(),
        numbers<int64_t>([&](size_t row) { return batch.end_ns[row] - batch.start_ns[row]; }));
    add("self_ns", arrow::int64(), wrap(batch.self_ns));
    add("depth", arrow::int32(), wrap(batch.depth),
        bits([&](size_t row) { return batch.depth[row] != kAbsent; }));
    add("unfinished", arrow::boolean(),
        bits([&](size_t row) { return batch.unfinished[row] != 0; }));
    add("correlation", arrow::uint64(), wrap(batch.correlation),
        bits([&](size_t row) { return batch.correlation[row] != 0; }));
    add("device", arrow::int32(), numbers<int32_t>([&](size_t row) { return source(row).device; }),
        bits([&](size_t row) { return source(row).device != kAbsent; }));
    add("queue", arrow::uint64(), numbers<uint64_t>([&](size_t row) { return source(row).queue; }),
        bits([&](size_t row) { return source(row).has_queue != 0; }));
    add_args();
  }

  [[nodiscard]] std::shared_ptr<arrow::RecordBatch> records() const {
    return arrow::RecordBatch::Make(arrow::schema(fields_), length_, columns_);
  }

 private:
  using Buffer = std::shared_ptr<arrow::Buffer>;

  template <typename Number, typename Get>
  [[nodiscard]] Buffer numbers(Get get, size_t extra = 0) const {
    const size_t count = batch_.rows() + extra;
    Buffer buffer = checked(arrow::AllocateBuffer(static_cast<int64_t>(count * sizeof(Number))));
    auto* __restrict const values = buffer->mutable_data_as<Number>();
    for (size_t row = 0; row < count; ++row) values[row] = static_cast<Number>(get(row));
    return buffer;
  }

  template <typename Test>
  [[nodiscard]] Buffer bits(Test test) const {
    Buffer buffer = checked(arrow::AllocateEmptyBitmap(length_));
    size_t row = 0;
    arrow::internal::GenerateBitsUnrolled(buffer->mutable_data(), 0, length_,
                                          [&] { return test(row++); });
    return buffer;
  }

  // `present` says which rows have a value, and is null if all must.
  arrow::ArrayData& add(const char* name, const std::shared_ptr<arrow::DataType>& type,
                        Buffer values, Buffer present = nullptr) {
    fields_.push_back(arrow::field(name, type, present != nullptr));
    return *columns_.emplace_back(
        arrow::ArrayData::Make(type, length_, {std::move(present), std::move(values)}));
  }

  void add_text(size_t column) {
    arrow::StringDictionary32Builder builder;
    for (const Source& source : batch_.sources) {
      const uint32_t from = source.text_bounds[column];
      check(builder.Append(
          std::string_view(batch_.text).substr(from, source.text_bounds[column + 1] - from)));
    }
    const auto by_source = checked(builder.Finish())->data();
    const auto* const codes = by_source->GetValues<int32_t>(1);
    const auto code = [&](size_t row) { return codes[batch_.source[row]]; };
    add(kTextColumns[column], by_source->type, numbers<int32_t>(code)).dictionary =
        by_source->dictionary;
  }

  void add_args() {
    const auto start = [&](size_t row) { return row == 0 ? 0 : batch_.args_end[row - 1]; };
    const auto has_any = [&](size_t row) { return start(row) != batch_.args_end[row]; };
    add("args", arrow::utf8(), numbers<int32_t>(start, 1), bits(has_any))
        .buffers.push_back(std::make_shared<arrow::Buffer>(batch_.args));
  }

  const Batch& batch_;
  int64_t length_;
  arrow::FieldVector fields_;
  arrow::ArrayDataVector columns_;
};

std::shared_ptr<parquet::WriterProperties> properties_for(const arrow::Schema& schema) {
  parquet::WriterProperties::Builder properties;
  properties.compression(arrow::Compression::ZSTD)->compression_level(1)->write_batch_size(1 << 13);
  // A row group is small enough to be skipped or read whole.
  properties.max_rows_per_page(1 << 20)->disable_write_page_index();
  properties.set_size_statistics_level(parquet::SizeStatisticsLevel::None);
  for (const auto& field : schema.fields()) {
    if (arrow::is_integer(field->type()->id())) {
      properties.disable_dictionary(field->name())
          ->encoding(field->name(), parquet::Encoding::DELTA_BINARY_PACKED);
    } else if (field->type()->id() != arrow::Type::BOOL) {
      properties.disable_statistics(
          field->name());  // costly, and nearly every group has every name
    }
  }
  return properties.build();
}

class Part {
 public:
  Part(const std::string& folder, int number, const std::shared_ptr<arrow::Schema>& schema) {
    const std::string digits = std::to_string(100'000 + number).substr(1);
    file_ = checked(arrow::io::FileOutputStream::Open(folder + "/events-" + digits + ".parquet"));
    // With Arrow's schema stored, pandas reads the text as categories.
    writer_ = checked(parquet::arrow::FileWriter::Open(
        *schema, arrow::default_memory_pool(), file_, properties_for(*schema),
        parquet::ArrowWriterProperties::Builder().store_schema()->set_use_threads(true)->build()));
  }

  void write(const Table& table) {
    check(writer_->NewBufferedRowGroup());
    check(writer_->WriteRecordBatch(*table.records()));
    ++groups_;
  }

  // A file's footer grows in memory with each of its row groups.
  [[nodiscard]] bool is_full() const { return groups_ == kGroupsPerFile; }

  void close() {
    check(writer_->Close());
    check(file_->Close());
    writer_.reset();
    // Without this, free space in both heaps adds up over a long export.
    arrow::default_memory_pool()->ReleaseUnused();
    malloc_trim(0);
  }

 private:
  static constexpr int kGroupsPerFile = 64;

  std::shared_ptr<arrow::io::FileOutputStream> file_;
  std::unique_ptr<parquet::arrow::FileWriter> writer_;
  int groups_ = 0;
};

bool receive(Batch& batch) {
  const auto read = [](std::span<std::byte> bytes) {
    if (!bytes.empty() && std::fread(bytes.data(), bytes.size(), 1, stdin) != 1)
      throw std::runtime_error("the input ended early");
  };
  batch.for_each_list([&](auto& list) {
    size_t length = 0;
    read(std::as_writable_bytes(std::span(&length, 1)));
    list.resize(length);
    read(std::as_writable_bytes(std::span(list)));
  });
  return batch.rows() != 0;
}

void encode(const std::string& folder) {
  constexpr int kMostThreads = 4;  // more would only wait for the trace's reader
  check(arrow::SetCpuThreadPoolCapacity(std::min(arrow::GetCpuThreadPoolCapacity(), kMostThreads)));
  Batch batch;
  const auto schema = Table(batch).records()->schema();
  std::map<uint32_t, int> parts;  // by rank
  const auto new_part = [&](uint32_t rank) {
    const std::string partition = folder + "/rank=" + std::to_string(rank);
    if (!parts.contains(rank) && mkdir(partition.c_str(), 0777) != 0)
      throw std::system_error(errno, std::generic_category());
    return Part(partition, parts[rank]++, schema);
  };

  bool has_rows = receive(batch);
  uint32_t rank = batch.rank.at(0);
  Part part = new_part(rank);  // even with no rows, for its schema
  for (; has_rows; has_rows = receive(batch)) {
    if (part.is_full() || batch.rank.at(0) != rank) {
      part.close();
      rank = batch.rank.at(0);
      part = new_part(rank);
    }
    part.write(Table(batch));
  }
  part.close();
}

}  // namespace
}  // namespace furrow::output::columns

int main(int count, char** words) try {
  if (count != 2)
    throw std::runtime_error("this program is a part of `furrow export --to parquet`");
  if (std::string_view(words[1]) == "--version") {
    std::puts("Apache Arrow " ARROW_VERSION_STRING);
  } else {
    furrow::output::columns::encode(words[1]);
  }
  return 0;
} catch (const std::exception& error) {
  std::fputs(error.what(), stderr);
  return 1;
}
