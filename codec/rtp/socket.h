// Wraps a UDP socket that never blocks, and moves many datagrams in one call.
#pragma once

#include <functional>
#include <utility>

#include "codec/rtp/address.h"
#include "codec/rtp/packet.h"

namespace wavebrook::rtp {

class Socket {
 public:
  // `ttl` matters only for a multicast group.
  static Result<Socket> for_sending(const Address& to, int ttl);
  // Binds this address alone, and joins it if it is a group. If there are any `senders`, it asks
  // the network only for their packets to the group.
  static Result<Socket> listening(const Address& address, int buffer_bytes,
                                  std::span<const Address> senders);

  Socket(Socket&& other) noexcept : descriptor_(std::exchange(other.descriptor_, -1)) {}
  ~Socket();

  int descriptor() const { return descriptor_; }
  // Returns the size of the receive buffer that the system has granted.
  int buffer_bytes() const;
  Address address() const;

  struct Sent {
    size_t count;
    int error;  // The errno tells why not all were sent.
  };
  // Sends each datagram to its port's offset from `to`.
  Sent send(const Address& to, const Datagrams& datagrams,
            std::span<const Datagrams::Entry> entries) const;

  // Passes on a batch of the datagrams that are waiting. `room` is scratch space.
  void receive(std::vector<uint8_t>& room,
               const std::function<void(Bytes, const Address&)>& take) const;

 private:
  explicit Socket(int descriptor) : descriptor_(descriptor) {}
  static Result<Socket> open(const Address& address);
  template <class Value>
  bool set(int level, int option, const Value& value) const {
    return setsockopt(descriptor_, level, option, &value, sizeof value) == 0;
  }
  bool join(const Address& group, std::span<const Address> senders) const;

  int descriptor_;
};

}  // namespace wavebrook::rtp
