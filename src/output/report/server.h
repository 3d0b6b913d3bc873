// An HTTP server on loopback, for one page and for whoever has its address.
#pragma once

#include <cstdint>
#include <functional>
#include <memory>
#include <string>
#include <string_view>

#include "base/error.h"
#include "base/file.h"

struct evhttp_uri;

namespace furrow::report {

struct Reply {
  int status = 0;
  std::string body;
  const char* type = "text/plain; charset=utf-8";
};

// Whether a Host header names this machine. Any port will do, since a tunnel may use another.
bool is_loopback_host(std::string_view host);

class Server {
 public:
  // Gets the path that follows the token, and the query.
  using Site = std::function<Reply(std::string_view path, std::string_view query)>;

  // The site's reply, if the Host header is this machine and the path starts with `root`.
  static Reply reply_to(const char* host, const evhttp_uri* uri, std::string_view root,
                        const Site& site);

  // Takes the port at once, so that a failure comes before any long work. 0 is any free one.
  explicit Server(uint16_t port);

  [[nodiscard]] uint16_t port() const { return port_; }
  [[nodiscard]] std::string url() const;

  // Calls `ready`, and serves until SIGINT, SIGTERM or SIGHUP.
  void run(Site site, const std::function<void()>& ready);

 private:
  File socket_;
  uint16_t port_ = 0;
  std::string root_;  // "/TOKEN/"
  Site site_;
};

}  // namespace furrow::report
