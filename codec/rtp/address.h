// An address is where packets go to or come from: IPv4 or IPv6, unicast or multicast.
#pragma once

#include <netinet/in.h>

#include <string>

#include "kernels/runtime/status.h"

namespace wavebrook::rtp {

struct Address {
  // Takes HOST:PORT or [IPV6]:PORT. A multicast group may end in the %INTERFACE that it is to use.
  static Result<Address> parse(const std::string& text);
  // Takes a host without a port, with or without brackets.
  static Result<Address> parse_host(std::string host);
  // Takes a numeric host, and looks no name up.
  static Result<Address> from_numbers(const std::string& host, int port);

  bool is_v6() const { return any.sa_family == AF_INET6; }
  bool is_multicast() const;
  // Loopback, private and link-local addresses are not public, nor are groups of a local scope.
  bool is_public() const;
  socklen_t size() const { return is_v6() ? sizeof v6 : sizeof v4; }
  int port() const { return ntohs(is_v6() ? v6.sin6_port : v4.sin_port); }
  void set_interface(unsigned index);
  Address with_port(int port) const;
  std::string host() const;
  std::string text() const;

  bool has_host_of(const Address& other) const;
  bool operator==(const Address& other) const {
    return has_host_of(other) && port() == other.port();
  }

  union {
    sockaddr_in6 v6{};
    sockaddr_in v4;
    sockaddr any;
  };
  unsigned interface = 0;  // 0 leaves the choice to the system.
};

}  // namespace wavebrook::rtp
