#include "codec/rtp/socket.h"

#include <unistd.h>

#include <array>
#include <cerrno>
#include <cstring>
#include <system_error>

namespace wavebrook::rtp {
namespace {

constexpr size_t kBatch = 64;

Status socket_failure(std::string_view action, const Address& address) {
  const int error = errno;
  std::string cause = std::generic_category().message(error);
  if (error == EADDRINUSE) cause = "the port is already in use";
  if (error == EADDRNOTAVAIL) cause = "it is not an address of this machine";
  if (error == ENODEV)
    cause =
        "no interface has a route to the group; name one, as in GROUP%eth0:PORT or with "
        "--interface";
  return failure("cannot {} {}: {}", action, address.text(), cause);
}

}  // namespace

Result<Socket> Socket::open(const Address& address) {
  const int descriptor =
      socket(address.any.sa_family, SOCK_DGRAM | SOCK_NONBLOCK | SOCK_CLOEXEC, 0);
  if (descriptor < 0) return socket_failure("open a socket for", address);
  return Socket(descriptor);
}

// The socket is not connected, as it would then fail whenever nobody listens.
Result<Socket> Socket::for_sending(const Address& to, int ttl) {
  constexpr int kBufferBytes = 4 << 20;
  Socket socket = WB_TRY(open(to));
  socket.set(SOL_SOCKET, SO_SNDBUF, kBufferBytes);
  if (!to.is_multicast()) return socket;
  const bool is_set = to.is_v6()
                          ? socket.set(IPPROTO_IPV6, IPV6_MULTICAST_HOPS, ttl) &&
                                socket.set(IPPROTO_IPV6, IPV6_MULTICAST_IF, to.interface)
                          : socket.set(IPPROTO_IP, IP_MULTICAST_TTL, ttl) &&
                                socket.set(IPPROTO_IP, IP_MULTICAST_IF,
                                           ip_mreqn{.imr_ifindex = static_cast<int>(to.interface)});
  if (!is_set) return socket_failure("send to", to);
  return socket;
}

Result<Socket> Socket::listening(const Address& address, int buffer_bytes,
                                 std::span<const Address> senders) {
  Socket socket = WB_TRY(open(address));
  // Only a privileged process may pass the system's limit.
  if (!socket.set(SOL_SOCKET, SO_RCVBUFFORCE, buffer_bytes))
    socket.set(SOL_SOCKET, SO_RCVBUF, buffer_bytes);
  if (address.is_v6()) socket.set(IPPROTO_IPV6, IPV6_V6ONLY, 1);
  if (address.is_multicast()) socket.set(SOL_SOCKET, SO_REUSEADDR, 1);
  if (bind(socket.descriptor_, &address.any, address.size()) != 0 ||
      (address.is_multicast() && !socket.join(address, senders)))
    return socket_failure("listen on", address);
  return socket;
}

bool Socket::join(const Address& group, std::span<const Address> senders) const {
  const int level = group.is_v6() ? int{IPPROTO_IPV6} : int{IPPROTO_IP};
  // The socket must not also get the group from interfaces on which others have joined it.
  set(level, group.is_v6() ? IPV6_MULTICAST_ALL : IP_MULTICAST_ALL, 0);
  group_source_req request{.gsr_interface = group.interface};
  std::memcpy(&request.gsr_group, &group.v6, group.size());
  if (senders.empty())
    return set(level, MCAST_JOIN_GROUP, group_req{group.interface, request.gsr_group});
  for (const Address& sender : senders) {
    if (sender.is_v6() != group.is_v6()) continue;
    std::memcpy(&request.gsr_source, &sender.v6, sender.size());
    if (!set(level, MCAST_JOIN_SOURCE_GROUP, request)) return false;
  }
  return true;
}

Socket::~Socket() {
  if (descriptor_ >= 0) close(descriptor_);
}

int Socket::buffer_bytes() const {
  int bytes = 0;
  socklen_t size = sizeof bytes;
  getsockopt(descriptor_, SOL_SOCKET, SO_RCVBUF, &bytes, &size);
  return bytes / 2;  // Linux doubles it for its own bookkeeping.
}

Address Socket::address() const {
  Address address;
  socklen_t size = sizeof address.v6;
  getsockname(descriptor_, &address.any, &size);
  return address;
}

Socket::Sent Socket::send(const Address& to, const Datagrams& datagrams,
                          std::span<const Datagrams::Entry> entries) const {
  std::array<Address, kBatch> addresses;
  std::array<iovec, kBatch> pieces;
  std::array<mmsghdr, kBatch> messages;
  for (size_t done = 0; done < entries.size();) {
    const size_t count = std::min(entries.size() - done, kBatch);
    for (size_t i = 0; i < count; ++i) {
      const Datagrams::Entry& entry = entries[done + i];
      pieces[i] = {const_cast<uint8_t*>(datagrams.bytes_of(entry).data()), entry.size};
      addresses[i] = to.with_port(to.port() + offset_of(entry.port));
      messages[i] = {{&addresses[i].any, to.size(), &pieces[i], 1}};
    }
    const int sent = sendmmsg(descriptor_, messages.data(), count, 0);
    if (sent < 0) return {done, errno};
    done += sent;
  }
  return {entries.size(), 0};
}

void Socket::receive(std::vector<uint8_t>& room,
                     const std::function<void(Bytes, const Address&)>& take) const {
  // The stride exceeds any datagram, and is no power of two, which would crowd a few cache sets.
  constexpr size_t kStride = (1 << 16) + 1600;
  room.resize(kBatch * kStride);
  std::array<Address, kBatch> sources;
  std::array<iovec, kBatch> pieces;
  std::array<mmsghdr, kBatch> messages;
  for (size_t i = 0; i < kBatch; ++i) {
    pieces[i] = {&room[i * kStride], kStride};
    messages[i] = {{&sources[i].any, sizeof(sockaddr_in6), &pieces[i], 1}};
  }
  const int count = recvmmsg(descriptor_, messages.data(), kBatch, 0, nullptr);
  for (int i = 0; i < count; ++i) take({&room[i * kStride], messages[i].msg_len}, sources[i]);
}

}  // namespace wavebrook::rtp
