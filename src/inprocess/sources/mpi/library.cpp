#include "inprocess/sources/mpi/library.h"

#include <array>

#include "inprocess/recorder/session.h"

namespace furrow::mpi {
namespace {

// MPICH raises a request's error each time that it is asked for the status, on MPI_COMM_WORLD or
// MPI_COMM_SELF. The program's handler is to hear of it only from the program's own call.
class ErrorsSilenced {
 public:
  explicit ErrorsSilenced(Handle communicator) : communicator_(communicator) {
    if (library.abi.has_pointers) return;
    library.Comm_get_errhandler(communicator_, &handler_);
    library.Comm_set_errhandler(communicator_, kMpichErrorsReturn);
  }
  ErrorsSilenced(const ErrorsSilenced&) = delete;
  ErrorsSilenced& operator=(const ErrorsSilenced&) = delete;
  ~ErrorsSilenced() {
    if (handler_ == 0) return;
    library.Comm_set_errhandler(communicator_, handler_);
    library.Errhandler_free(&handler_);
  }

 private:
  Handle communicator_;
  Handle handler_ = 0;
};

// It differs between builds. The empty request has a status that is known. 0 if it is not found.
size_t status_offset_in(Handle empty_request) {
  constexpr size_t kLastOffset = 112;  // no request ends before what is read there
  for (size_t offset = sizeof(Word); offset <= kLastOffset; offset += sizeof(Word)) {
    const char* const at = reinterpret_cast<const char*>(empty_request) + offset;
    const Status status = kOpenMpi.status_at(at);
    if (status.source == kOpenMpi.proc_null && status.tag == kAnyTag && status.bytes == 0 &&
        Abi::load<Word>(at + sizeof(OpenMpiStatus), 0) == kOpenMpiComplete)
      return offset;
  }
  return 0;
}

}  // namespace

bool Library::recognize(const LoadedObject& object) {
  // Both build this one for the standard's own ABI, from the same code.
  if (object.soname().starts_with("libmpi_abi")) return false;
  const bool is_open_mpi = object.find(kOpenMpi.marker_symbol) != nullptr;
  if (!is_open_mpi && object.find(kMpich.marker_symbol) == nullptr) return false;
  abi = is_open_mpi ? kOpenMpi : kMpich;

  bool has_all = true;
  const auto look_up = [&]<typename Query>(Query& query, std::string_view name) {
    const auto* symbol = object.find(name);
    query = reinterpret_cast<Query>(symbol != nullptr ? object.function_of(*symbol) : nullptr);
    has_all = has_all && query != nullptr;
  };
#define FURROW_MPI_LOOK_UP(name, ...) look_up(name, "PMPI_" #name);
  FURROW_MPI_QUERIES(FURROW_MPI_LOOK_UP)
  if (is_open_mpi) {
    look_up(Comm_f2c, "PMPI_Comm_f2c");
    look_up(Op_f2c, "PMPI_Op_f2c");
    look_up(Request_f2c, "PMPI_Request_f2c");
    look_up(Type_f2c, "PMPI_Type_f2c");
  }
  return has_all;
}

void Library::start() {
  const auto handle = [this](FromFortran convert, int value) {
    return abi.has_pointers ? convert(value) : static_cast<Handle>(value);
  };
  world = handle(Comm_f2c, abi.world);
  self = handle(Comm_f2c, abi.self);
  comm_null = handle(Comm_f2c, abi.comm_null);
  no_op = handle(Op_f2c, abi.no_op);
  datatype_null = handle(Type_f2c, abi.datatype_null);
  empty_request = handle(Request_f2c, 1);  // Open MPI makes it right after MPI_REQUEST_NULL
  status_offset = abi.has_pointers ? status_offset_in(empty_request) : 0;

  int level = 0;
  Query_thread(&level);
  is_threaded = level == kThreadMultiple;
}

[[gnu::noinline]] std::optional<Status> Library::status_of(Handle request) const {
  if (is_threaded) return std::nullopt;
  const std::array silenced = {ErrorsSilenced(world), ErrorsSilenced(self)};
  int is_complete = 0;
  AnyStatus status{};
  if (!has_matched(Request_get_status(request, &is_complete, &status)) || is_complete == 0) {
    return std::nullopt;
  }
  return abi.status_at(&status);
}

[[gnu::noinline]] void report_gap(std::string_view what) {
  recorder::session::remark(Notice::kNotRecorded, {what});
}

}  // namespace furrow::mpi
