// Makes the calls named on standard input, one a line with tabs between its words, and answers each
// with a line. In a URI, @ stands for this process's id and the address of the bytes last held.
#include <rocprofiler-sdk/cxx/codeobj/code_printing.hpp>

#include <dirent.h>

#include <sstream>

namespace {

namespace codeobj = rocprofiler::sdk::codeobj;
using namespace codeobj::disassembly;

CodeobjAddressTranslate objects;
std::vector<char> held;

void print(const std::unique_ptr<Instruction>& found) {
  if (!found) return;
  std::cout << found->inst << '\t' << found->comment << '\t' << found->size << '\t' << found->faddr
            << '\t' << found->vaddr << '\t' << found->ld_addr << '\t' << found->codeobj_id;
}

void print(const std::map<uint64_t, SymbolInfo>& symbols) {
  for (const auto& [key, symbol] : symbols) {
    std::cout << symbol.name << ' ' << key << ' ' << symbol.vaddr << ' ' << symbol.faddr << ' '
              << symbol.mem_size << '\t';
  }
}

void print(const char* name) { std::cout << (name ? name : ""); }

std::string expand(std::string uri) {
  if (uri.rfind("memory://@", 0) != 0) return uri;
  const auto address = rocprofiler::sdk::utility::as_hex(held.data());
  return "memory://" + std::to_string(getpid()) + "#offset=" + address + uri.substr(10);
}

int open_files() {
  DIR* folder = opendir("/proc/self/fd");
  int count = 0;
  while (readdir(folder)) ++count;
  closedir(folder);
  return count;
}

void call(const std::vector<std::string>& words) {
  const auto number = [&](size_t index) -> uint64_t { return std::stoull(words.at(index)); };
  const auto is = [&](const char* verb, size_t arguments) {
    return words[0] == verb && words.size() == arguments + 1;
  };
  if (is("hold", 1)) {
    held = CodeObjectBinary(words[1]).buffer;
    std::cout << held.size();
  } else if (is("add", 4)) {
    objects.addDecoder(expand(words[1]).c_str(), number(2), number(3), number(4));
  } else if (is("add_held", 3)) {
    objects.addDecoder(held.data(), held.size(), number(1), number(2), number(3));
  } else if (is("add_null_uri", 0)) {
    objects.addDecoder(nullptr, 1, 0, 0);
  } else if (is("add_null_bytes", 0)) {
    objects.addDecoder(nullptr, 64, 1, 0, 0);
  } else if (is("read_held", 1)) {
    std::cout << DisassemblyInstance(held.data(), held.size()).ReadInstruction(number(1)).first;
  } else if (is("remove", 1)) {
    std::cout << objects.removeDecoderbyId(number(1));
  } else if (is("remove", 2)) {
    std::cout << objects.removeDecoder(number(1), number(2));
  } else if (is("get", 1)) {
    print(objects.get(number(1)));
  } else if (is("get", 2)) {
    print(objects.get(number(1), number(2)));
  } else if (is("name", 1)) {
    print(objects.getSymbolName(number(1)));
  } else if (is("symbols", 0)) {
    print(objects.getSymbolMap());
  } else if (is("symbols", 1)) {
    print(objects.getSymbolMap(number(1)));
  } else if (is("files", 0)) {
    std::cout << open_files();
  } else {
    std::abort();
  }
}

}  // namespace

int main() {
  for (std::string line; std::getline(std::cin, line); std::cout << std::endl) {
    std::vector<std::string> words;
    std::istringstream in(line);
    for (std::string word; std::getline(in, word, '\t');) words.push_back(word);
    try {
      call(words);
    } catch (const std::out_of_range& error) {
      std::cout << "out_of_range: " << error.what();
    } catch (const std::invalid_argument& error) {
      std::cout << "invalid_argument: " << error.what();
    } catch (const std::runtime_error& error) {
      std::cout << "runtime_error: " << error.what();
    }
  }
}
