// Receives a Tracy client's data over loopback and stores it as it comes. Neither Debian nor
// conda-forge had Tracy's own capture program. That one also expands and indexes the data, so this
// favours Tracy.
#include <arpa/inet.h>
#include <fcntl.h>
#include <sys/socket.h>
#include <unistd.h>

#include <common/TracyProtocol.hpp>
#include <cstdio>
#include <string>

#include "base/error.h"
#include "base/file.h"

namespace {

using furrow::Error;
using furrow::File;

File connect_to_client() {
  sockaddr_in address{};
  address.sin_family = AF_INET;
  address.sin_port = htons(8086);
  address.sin_addr.s_addr = htonl(INADDR_LOOPBACK);
  for (int tries = 0; tries < 1000; ++tries, usleep(10'000)) {
    File client(socket(AF_INET, SOCK_STREAM, 0));
    if (connect(client.fd(), reinterpret_cast<sockaddr*>(&address), sizeof address) == 0)
      return client;
  }
  throw Error("no Tracy client came up");
}

void receive(const File& client, void* bytes, size_t count) {
  if (recv(client.fd(), bytes, count, MSG_WAITALL) != static_cast<ssize_t>(count)) {
    throw Error("the Tracy client stopped early");
  }
}

template <typename Value>
void send_value(const File& client, const Value& value) {
  if (!client.write({reinterpret_cast<const char*>(&value), sizeof value})) {
    throw Error("cannot write to the Tracy client: {}", furrow::reason());
  }
}

void capture(const File& output) {
  const File client = connect_to_client();
  send_value(client, tracy::HandshakeShibboleth);
  send_value(client, uint32_t{tracy::ProtocolVersion});
  tracy::HandshakeStatus status{};
  receive(client, &status, sizeof status);
  if (status != tracy::HandshakeWelcome) throw Error("the Tracy client refused the handshake");
  tracy::WelcomeMessage welcome{};
  receive(client, &welcome, sizeof welcome);

  // The client says goodbye with one byte, which LZ4 makes two. Nothing else is that short.
  constexpr size_t kGoodbyeBytes = 2;
  for (std::string frame; frame.size() != kGoodbyeBytes;) {
    tracy::lz4sz_t size = 0;
    receive(client, &size, sizeof size);
    frame.resize(size);
    receive(client, frame.data(), size);
    if (!output.write(frame)) throw Error("cannot store the capture: {}", furrow::reason());
  }
  send_value(client, tracy::ServerQueryPacket{tracy::ServerQueryTerminate, 0, 0});
}

}  // namespace

int main(int argc, char** argv) {
  try {
    if (argc != 2) throw Error("usage: tracy_capture FILE");
    capture(File::open(argv[1], O_WRONLY | O_CREAT | O_TRUNC));
  } catch (const std::exception& error) {
    std::fprintf(stderr, "tracy_capture: %s\n", error.what());
    return 1;
  }
}
