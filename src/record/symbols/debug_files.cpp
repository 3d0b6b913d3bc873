#include "record/symbols/debug_files.h"

#include <elfutils/libdwelf.h>
#include <fmt/format.h>
#include <lzma.h>

namespace furrow::symbols {
namespace {

namespace fs = std::filesystem;

constexpr std::string_view kDebugRoot = "/usr/lib/debug";

std::unique_ptr<ElfFile> with_build_id(const fs::path& path, std::string_view id) {
  std::unique_ptr<ElfFile> file = ElfFile::at(path);
  return file && file->build_id() == id ? std::move(file) : nullptr;
}

std::unique_ptr<ElfFile> installed_with_build_id(std::string_view id) {
  if (id.size() < 2) return nullptr;
  const std::span bytes(reinterpret_cast<const uint8_t*>(id.data()), id.size());
  return with_build_id(fmt::format("{}/.build-id/{:02x}/{:02x}.debug", kDebugRoot, bytes[0],
                                   fmt::join(bytes.subspan(1), "")),
                       id);
}

uint32_t checksum_of(const ElfFile& file) {
  constexpr size_t kStep = 8 << 20;
  uint32_t sum = 0;
  for (size_t at = 0; at < file.bytes().size(); at += kStep) {
    const std::string_view part = file.bytes().substr(at, kStep);
    sum = lzma_crc32(reinterpret_cast<const uint8_t*>(part.data()), part.size(), sum);
    file.release_pages();
  }
  return sum;
}

fs::path folder_of(const ElfFile& file) {
  std::error_code error;
  const fs::path real = fs::canonical(file.path(), error);
  return (error ? file.path() : real).parent_path();
}

}  // namespace

std::unique_ptr<ElfFile> debug_file_of(const ElfFile& module) {
  const std::string_view id = module.build_id();
  if (std::unique_ptr<ElfFile> file = installed_with_build_id(id)) return file;

  GElf_Word checksum = 0;
  const char* name = dwelf_elf_gnu_debuglink(module.elf(), &checksum);
  if (name == nullptr) return nullptr;
  const fs::path folder = folder_of(module);
  for (const fs::path& path :
       {folder / name, folder / ".debug" / name, kDebugRoot / folder.relative_path() / name}) {
    if (path == folder / module.path().filename()) continue;
    std::unique_ptr<ElfFile> file = with_build_id(path, id);
    if (file && (!id.empty() || checksum_of(*file) == checksum)) return file;
  }
  return nullptr;
}

std::unique_ptr<ElfFile> shared_debug_file_of(const ElfFile& debug_file) {
  const ElfFile::Section* section = debug_file.section(".gnu_debugaltlink");
  const std::string_view link = section == nullptr ? "" : debug_file.bytes_of(*section);
  const size_t name_end = link.find('\0');
  if (name_end == std::string_view::npos) return nullptr;
  const std::string_view id = link.substr(name_end + 1);
  if (std::unique_ptr<ElfFile> file = installed_with_build_id(id)) return file;
  return with_build_id(folder_of(debug_file) / link.substr(0, name_end), id);
}

std::unique_ptr<ElfFile> embedded_symbols_of(const ElfFile& module) {
  const ElfFile::Section* section = module.section(".gnu_debugdata");
  if (section == nullptr) return nullptr;
  constexpr size_t kMostBytes = 16 << 20;
  constexpr size_t kStep = 64 << 10;
  constexpr uint64_t kMostDictionaryBytes = 80 << 20;  // what `xz -9` asks for, and hardly touches

  lzma_stream stream = LZMA_STREAM_INIT;
  const std::string_view packed = module.bytes_of(*section);
  stream.next_in = reinterpret_cast<const uint8_t*>(packed.data());
  stream.avail_in = packed.size();
  std::string image;
  lzma_ret result = lzma_stream_decoder(&stream, kMostDictionaryBytes, 0);
  while (result == LZMA_OK && image.size() < kMostBytes) {
    image.resize(stream.total_out + kStep);
    stream.next_out = reinterpret_cast<uint8_t*>(image.data()) + stream.total_out;
    stream.avail_out = kStep;
    result = lzma_code(&stream, LZMA_FINISH);
  }
  image.resize(stream.total_out);
  lzma_end(&stream);
  return result == LZMA_STREAM_END ? ElfFile::of(std::move(image)) : nullptr;
}

}  // namespace furrow::symbols
