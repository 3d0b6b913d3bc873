#include "record/launch/clock_exchange.h"

#include <fcntl.h>
#include <ifaddrs.h>
#include <net/if.h>
#include <poll.h>
#include <sys/un.h>
#include <unistd.h>

#include <algorithm>
#include <cstring>

#include "base/random.h"
#include "common/ring/clock.h"
#include "trace/format/folder.h"
#include "trace/format/format.h"

namespace furrow::launch {
namespace {

constexpr uint64_t kMs = 1'000'000;
constexpr int kQuestionsInRound = 8;
constexpr uint64_t kTimeoutNs = 250 * kMs;
constexpr uint64_t kFarewellNs = 50 * kMs;

template <typename Address>
sockaddr* generic(Address& address) {
  return reinterpret_cast<sockaddr*>(&address);
}

std::vector<in_addr> own_addresses() {
  std::vector<in_addr> addresses;
  ifaddrs* list = nullptr;
  if (getifaddrs(&list) != 0) return addresses;
  for (const ifaddrs* entry = list; entry != nullptr; entry = entry->ifa_next) {
    if (entry->ifa_addr != nullptr && entry->ifa_addr->sa_family == AF_INET &&
        (entry->ifa_flags & (IFF_UP | IFF_LOOPBACK)) == IFF_UP) {
      addresses.push_back(reinterpret_cast<const sockaddr_in*>(entry->ifa_addr)->sin_addr);
    }
  }
  freeifaddrs(list);
  return addresses;
}

}  // namespace

ClockExchange::ClockExchange(const std::filesystem::path& trace, const trace::Membership& place,
                             bool is_local, Keep keep)
    : poster_path_(trace::side_file(trace, "clock", place.job)),
      place_(place),
      is_local_(is_local),
      keep_(std::move(keep)) {}

// A name in the abstract space of sockets has one holder, and is free when that one dies.
bool ClockExchange::speaks_for_clock() {
  if (lease_) return true;
  File lease(socket(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC, 0));
  sockaddr_un name{.sun_family = AF_UNIX, .sun_path = {}};
  std::ranges::copy(fmt::format("furrow-{:x}-{:x}", place_.job, place_.clock), &name.sun_path[1]);
  if (bind(lease.fd(), generic(name), sizeof name) != 0) return false;
  lease_ = std::move(lease);
  return true;
}

bool ClockExchange::open_socket() {
  if (socket_) return true;
  File opened(socket(AF_INET, SOCK_DGRAM | SOCK_CLOEXEC | SOCK_NONBLOCK, 0));
  sockaddr_in own{AF_INET, 0, {htonl(is_local_ ? INADDR_LOOPBACK : INADDR_ANY)}, {}};
  if (bind(opened.fd(), generic(own), sizeof own) != 0) return false;
  socket_ = std::move(opened);
  return true;
}

void ClockExchange::read_poster() {
  const std::string bytes = trace::read_side_file(poster_path_);
  if (bytes.size() != sizeof(Poster)) return;
  Poster poster;
  std::memcpy(&poster, bytes.data(), sizeof poster);
  if (poster.clock != place_.clock && poster.address_count <= poster.addresses.size()) {
    poster_ = poster;
  }
}

void ClockExchange::post() {
  const File file = File::open(poster_path_, O_WRONLY | O_CREAT | O_EXCL);
  if (!file) return;
  sockaddr_in own{};
  socklen_t bytes = sizeof own;
  getsockname(socket_.fd(), generic(own), &bytes);
  Poster poster{place_.clock, random_number(), own.sin_port};
  for (const in_addr address : is_local_ ? std::vector{own.sin_addr} : own_addresses()) {
    if (poster.address_count == poster.addresses.size()) break;
    poster.addresses[poster.address_count++] = address;
  }
  if (!file.write(trace::bytes_of(poster))) {
    unlink(poster_path_.c_str());
    return;
  }
  poster_ = poster;
  is_answering_ = true;
}

// At every address, until one has answered.
void ClockExchange::ask() {
  --questions_left_;
  ++serial_;
  asked_ns_ = ring::monotonic_ns();
  due_ns_ = asked_ns_ + kTimeoutNs;
  for (uint32_t at = 0; at < poster_->address_count; ++at) {
    if (address_.value_or(at) != at) continue;
    sockaddr_in to{AF_INET, static_cast<in_port_t>(poster_->port), poster_->addresses[at], {}};
    const Packet question{poster_->key, serial_, at};
    sendto(socket_.fd(), &question, sizeof question, 0, generic(to), sizeof to);
  }
}

void ClockExchange::receive() {
  constexpr int kMostAtOnce = 256;  // so that no flood keeps a signal from the program
  for (int count = 0; socket_ && count < kMostAtOnce; ++count) {
    Packet packet;
    sockaddr_in from{};
    socklen_t bytes = sizeof from;
    const ssize_t got =
        recvfrom(socket_.fd(), &packet, sizeof packet, MSG_TRUNC, generic(from), &bytes);
    const uint64_t now_ns = ring::monotonic_ns();
    if (got < 0) return;
    if (got != sizeof packet || !poster_ || packet.key != poster_->key) continue;
    if (is_answering_ && packet.answered_ns == 0) {
      packet.answered_ns = now_ns;
      sendto(socket_.fd(), &packet, sizeof packet, 0, generic(from), bytes);
      was_asked_ = true;
    } else if (asked_ns_ != 0 && packet.answered_ns != 0 && packet.serial == serial_) {
      take_answer(packet, now_ns);
    }
  }
}

// The quicker the answer, the less room it leaves for the other clock's time.
void ClockExchange::take_answer(const Packet& answer, uint64_t heard_ns) {
  address_ = answer.address;
  if (!quickest_ || heard_ns - asked_ns_ < quickest_->heard_ns - quickest_->asked_ns) {
    quickest_ = {poster_->clock, asked_ns_, answer.answered_ns, heard_ns};
  }
  questions_left_ > 0 ? ask() : end_round();
}

void ClockExchange::end_round() {
  if (quickest_) {
    keep_(*quickest_);
  } else {  // somebody else may be answering by now
    poster_.reset();
    address_.reset();
  }
  quickest_.reset();
  asked_ns_ = 0;
  rest();
}

// Often at first, for short jobs. Rarely in a large job, since one supervisor answers it all.
void ClockExchange::rest() {
  const uint64_t now_ns = ring::monotonic_ns();
  const uint64_t longest_ns = std::max<uint64_t>(1000, place_.rank.of) * kMs;
  due_ns_ = now_ns + std::clamp((now_ns - place_.clock_ns) / 4, 20 * kMs, longest_ns);
}

int ClockExchange::work() {
  receive();
  if (is_answering_) return -1;
  if (ring::monotonic_ns() >= due_ns_) {
    if (asked_ns_ != 0) {
      end_round();
    } else {
      rest();
      if (speaks_for_clock() && open_socket()) {
        if (!poster_) read_poster();
        questions_left_ = kQuestionsInRound;
        poster_ ? ask() : post();
      }
    }
  }
  return static_cast<int>((due_ns_ - std::min(due_ns_, ring::monotonic_ns())) / kMs + 1);
}

void ClockExchange::finish() {
  if (is_answering_) {
    unlink(poster_path_.c_str());
  } else if (poster_) {
    questions_left_ = kQuestionsInRound;
    ask();
  }
  const uint64_t until_ns = ring::monotonic_ns() + kFarewellNs;
  while (was_asked_ || asked_ns_ != 0) {
    const uint64_t now_ns = ring::monotonic_ns();
    if (now_ns >= until_ns) break;
    pollfd watched{socket_.fd(), POLLIN, 0};
    poll(&watched, 1, static_cast<int>((until_ns - now_ns) / kMs + 1));
    receive();
  }
  if (asked_ns_ != 0) end_round();
  lease_ = File();
  socket_ = File();
}

}  // namespace furrow::launch
