#include "output/report/server.h"

#include <arpa/inet.h>
#include <event2/buffer.h>
#include <event2/event.h>
#include <event2/http.h>
#include <event2/listener.h>
#include <fmt/format.h>
#include <sys/socket.h>

#include <algorithm>
#include <array>
#include <cctype>
#include <csignal>
#include <vector>

#include "base/random.h"
#include "base/text.h"

namespace furrow::report {
namespace {

constexpr int kForbidden = 403;
constexpr int kMostHeaderBytes = 64 << 10;  // a browser sends the cookies of all of localhost
constexpr int kTimeoutSeconds = 30;

constexpr std::array<std::pair<const char*, const char*>, 5> kGuardHeaders = {{
    {"Cache-Control", "no-store"},
    {"Referrer-Policy", "no-referrer"},
    {"X-Content-Type-Options", "nosniff"},
    {"X-Frame-Options", "DENY"},
    {"Cross-Origin-Resource-Policy", "same-origin"},
}};

template <typename Type>
auto owned(Type* object, void (*release)(Type*)) {
  if (object == nullptr) throw Error("cannot start the server: {}", reason());
  return std::unique_ptr<Type, void (*)(Type*)>(object, release);
}

// Takes as long wherever they differ.
bool starts_with_secret(std::string_view text, std::string_view secret) {
  if (text.size() < secret.size()) return false;
  volatile int difference = 0;
  for (size_t at = 0; at < secret.size(); ++at) difference = difference | (text[at] ^ secret[at]);
  return difference == 0;
}

std::string_view or_empty(const char* text) { return text == nullptr ? "" : text; }

void send_reply(evhttp_request* request, const Reply& reply) {
  evkeyvalq* headers = evhttp_request_get_output_headers(request);
  for (const auto& [name, value] : kGuardHeaders) evhttp_add_header(headers, name, value);
  evhttp_add_header(headers, "Content-Type", reply.type);
  evhttp_add_header(headers, "Content-Length", fmt::to_string(reply.body.size()).c_str());
  if (evhttp_request_get_command(request) != EVHTTP_REQ_HEAD) {
    evbuffer_add(evhttp_request_get_output_buffer(request), reply.body.data(), reply.body.size());
  }
  evhttp_send_reply(request, reply.status, nullptr, nullptr);
}

}  // namespace

bool is_loopback_host(std::string_view host) {
  const size_t colon = host.find_last_not_of("0123456789");
  if (colon != std::string_view::npos && host[colon] == ':') host = host.substr(0, colon);
  return lowered(host) == "localhost" || host == "127.0.0.1" || host == "[::1]";
}

Server::Server(uint16_t port)
    : socket_(socket(AF_INET, SOCK_STREAM | SOCK_NONBLOCK | SOCK_CLOEXEC, 0)) {
  sockaddr_in address{};
  address.sin_family = AF_INET;
  address.sin_port = htons(port);
  address.sin_addr.s_addr = htonl(INADDR_LOOPBACK);
  auto* const generic = reinterpret_cast<sockaddr*>(&address);
  socklen_t size = sizeof address;
  const int fd = socket_.fd();
  if (!socket_ || evutil_make_listen_socket_reuseable(fd) != 0 || bind(fd, generic, size) != 0 ||
      listen(fd, SOMAXCONN) != 0 || getsockname(fd, generic, &size) != 0) {
    throw Error("cannot listen on 127.0.0.1:{}: {}{}", port, reason(),
                port == 0 ? "" : "; choose another --port, or leave it out to get a free one");
  }
  port_ = ntohs(address.sin_port);
  root_ = fmt::format("/{:016x}{:016x}/", random_number(), random_number());
}

std::string Server::url() const { return fmt::format("http://127.0.0.1:{}{}", port_, root_); }

void Server::run(Site site, const std::function<void()>& ready) {
  site_ = std::move(site);
  std::signal(SIGPIPE, SIG_IGN);  // a client may hang up at any time
  const auto base = owned(event_base_new(), event_base_free);
  const auto http = owned(evhttp_new(base.get()), evhttp_free);
  evhttp_set_max_headers_size(http.get(), kMostHeaderBytes);
  evhttp_set_max_body_size(http.get(), 0);
  evhttp_set_timeout(http.get(), kTimeoutSeconds);
  evhttp_set_allowed_methods(http.get(), EVHTTP_REQ_GET | EVHTTP_REQ_HEAD);
  evhttp_set_gencb(
      http.get(),
      [](evhttp_request* request, void* self) {
        try {
          const auto* server = static_cast<const Server*>(self);
          const char* host = evhttp_find_header(evhttp_request_get_input_headers(request), "Host");
          send_reply(request, reply_to(host, evhttp_request_get_evhttp_uri(request), server->root_,
                                       server->site_));
        } catch (const std::exception& error) {
          send_reply(request, {HTTP_INTERNAL, error.what()});
        }
      },
      this);
  auto listener = owned(
      evconnlistener_new(base.get(), nullptr, nullptr, LEV_OPT_CLOSE_ON_EXEC, 0, socket_.fd()),
      evconnlistener_free);
  if (evhttp_bind_listener(http.get(), listener.release()) == nullptr) throw std::bad_alloc();

  std::vector<std::unique_ptr<event, void (*)(event*)>> stops;
  for (const int number : {SIGINT, SIGTERM, SIGHUP}) {
    struct sigaction inherited{};
    sigaction(number, nullptr, &inherited);
    if (number == SIGHUP && inherited.sa_handler == SIG_IGN) continue;  // under nohup
    const auto stop = [](evutil_socket_t /*number*/, short /*what*/, void* loop) {
      event_base_loopbreak(static_cast<event_base*>(loop));
    };
    stops.push_back(owned(evsignal_new(base.get(), number, stop, base.get()), event_free));
    event_add(stops.back().get(), nullptr);
  }
  ready();
  if (event_base_dispatch(base.get()) < 0) throw Error("the server failed: {}", reason());
}

Reply Server::reply_to(const char* host, const evhttp_uri* uri, std::string_view root,
                       const Site& site) {
  // Another site could otherwise point its own name at this address, and read the answers.
  if (!is_loopback_host(or_empty(host))) {
    return {kForbidden, "This server answers only as localhost, 127.0.0.1 or [::1].\n"};
  }
  const std::string_view path = or_empty(evhttp_uri_get_path(uri));
  if (!starts_with_secret(path, root)) {
    return {kForbidden, "Use the whole address that `furrow view` printed, with its last slash.\n"};
  }
  return site(path.substr(root.size()), or_empty(evhttp_uri_get_query(uri)));
}

}  // namespace furrow::report
