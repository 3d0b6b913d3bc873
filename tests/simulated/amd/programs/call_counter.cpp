// Counts the calls of HSA and HIP as the dynamic linker sees them, and so without Furrow's help.
// For LD_AUDIT: it appends a line to calls.log for each call from the program or a runtime.
#include <fcntl.h>
#include <link.h>
#include <sys/uio.h>

#include <cstring>

namespace {

int log_file = -1;

bool starts_with(const char* text, const char* start) {
  return std::strncmp(text, start, std::strlen(start)) == 0;
}

}  // namespace

unsigned la_version(unsigned /*newest*/) {
  log_file = open("calls.log", O_WRONLY | O_CREAT | O_APPEND | O_CLOEXEC, 0644);
  return LAV_CURRENT;
}

// The cookie says whether the object is the program.
unsigned la_objopen(link_map* object, Lmid_t /*space*/, uintptr_t* cookie) {
  *cookie = object->l_name[0] == '\0';
  const bool is_watched = *cookie || std::strstr(object->l_name, "libamdhip64") ||
                          std::strstr(object->l_name, "libhsa-runtime64");
  return LA_FLG_BINDTO | (is_watched ? LA_FLG_BINDFROM : 0);
}

Elf64_Addr la_x86_64_gnu_pltenter(Elf64_Sym* symbol, unsigned /*index*/, uintptr_t* from_program,
                                  uintptr_t* /*to*/, La_x86_64_regs* /*registers*/,
                                  unsigned* /*flags*/, const char* name, long* /*frame*/) {
  const bool is_hip = starts_with(name, "hip") || starts_with(name, "__hip");
  if (starts_with(name, "hsa_") || (is_hip && *from_program)) {
    char newline = '\n';
    const iovec line[] = {{const_cast<char*>(name), std::strlen(name)}, {&newline, 1}};
    writev(log_file, line, 2);
  }
  return symbol->st_value;
}
