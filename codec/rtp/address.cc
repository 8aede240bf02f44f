#include "codec/rtp/address.h"

#include <net/if.h>
#include <netdb.h>

#include <algorithm>
#include <cstring>

#include "codec/core/numbers.h"
#include "codec/rtp/packet.h"
#include "kernels/runtime/check_range.h"

namespace wavebrook::rtp {
namespace {

Result<Address> resolve(const std::string& host, int port, int flags) {
  // The ports above the given one carry reports, repairs and sound.
  WB_TRY(check_range("the port", port, 1, UINT16_MAX + 1 - kPorts));
  const addrinfo hints{.ai_flags = flags, .ai_socktype = SOCK_DGRAM};
  addrinfo* found = nullptr;
  if (const int error = getaddrinfo(host.c_str(), nullptr, &hints, &found); error != 0)
    return bad_usage("\"{}\" is no address: {}", host, gai_strerror(error));
  Address address;
  std::memcpy(&address.v6, found->ai_addr, std::min<size_t>(found->ai_addrlen, sizeof address.v6));
  freeaddrinfo(found);
  return address.with_port(port);
}

bool is_public_v4(uint32_t address) {
  struct Block {
    uint8_t first, second;
    int bits;
  };
  // 100.64/10 is private to a provider or to an overlay network (RFC 6598).
  constexpr Block kLocal[] = {{0, 0, 32},     {10, 0, 8},     {100, 64, 10},
                              {127, 0, 8},    {169, 254, 16}, {172, 16, 12},
                              {192, 168, 16}, {224, 0, 24},   {239, 0, 8}};
  return std::ranges::none_of(kLocal, [&](const Block& block) {
    const uint32_t start = uint32_t{block.first} << 24 | block.second << 16;
    return (address ^ start) >> (32 - block.bits) == 0;
  });
}

}  // namespace

Result<Address> Address::parse(const std::string& text) {
  const size_t colon = text.rfind(':');
  std::string host = text.substr(0, colon);
  const bool has_brackets = host.starts_with('[') && host.ends_with(']');
  if (has_brackets) host = host.substr(1, host.size() - 2);
  const std::optional<int> port = parse_number<int>(std::string_view(text).substr(colon + 1));
  const bool is_bare_v6 = !has_brackets && host.find(':') != std::string::npos;
  if (colon == std::string::npos || !port || host.empty() || is_bare_v6) {
    return bad_usage("\"{}\" is not ADDRESS:PORT, such as 192.168.1.7:5004 or [fd00::7]:5004",
                     text);
  }
  const size_t percent = host.find('%');
  Address address = WB_TRY(about(text, resolve(host.substr(0, percent), *port, 0)));
  if (percent == std::string::npos) return address;
  address.set_interface(if_nametoindex(&host[percent + 1]));
  if (address.interface == 0) return bad_usage("{}: there is no such network interface", text);
  return address;
}

Result<Address> Address::parse_host(std::string host) {
  if (host.starts_with('[') && host.ends_with(']')) host = host.substr(1, host.size() - 2);
  return resolve(host, 1, 0);
}

Result<Address> Address::from_numbers(const std::string& host, int port) {
  return resolve(host, port, AI_NUMERICHOST);
}

bool Address::is_multicast() const {
  return is_v6() ? IN6_IS_ADDR_MULTICAST(&v6.sin6_addr) : IN_MULTICAST(ntohl(v4.sin_addr.s_addr));
}

bool Address::is_public() const {
  constexpr int kOrganisationScope = 8;
  if (!is_v6()) return is_public_v4(ntohl(v4.sin_addr.s_addr));
  const in6_addr* host = &v6.sin6_addr;
  if (IN6_IS_ADDR_V4MAPPED(host)) return is_public_v4(load_word(&host->s6_addr[12]));
  if (is_multicast()) return (host->s6_addr[1] & 0x0F) > kOrganisationScope;
  const bool is_unique_local = (host->s6_addr[0] & 0xFE) == 0xFC;
  return !is_unique_local && !IN6_IS_ADDR_LOOPBACK(host) && !IN6_IS_ADDR_UNSPECIFIED(host) &&
         !IN6_IS_ADDR_LINKLOCAL(host) && !IN6_IS_ADDR_SITELOCAL(host);
}

void Address::set_interface(unsigned index) {
  interface = index;
  if (is_v6()) v6.sin6_scope_id = index;
}

Address Address::with_port(int port) const {
  Address other = *this;
  if (is_v6()) other.v6.sin6_port = htons(port);
  if (!is_v6()) other.v4.sin_port = htons(port);
  return other;
}

std::string Address::host() const {
  char name[NI_MAXHOST] = {};
  getnameinfo(&any, size(), name, sizeof name, nullptr, 0, NI_NUMERICHOST);
  return {name, std::strcspn(name, "%")};
}

std::string Address::text() const {
  return is_v6() ? fmt::format("[{}]:{}", host(), port()) : fmt::format("{}:{}", host(), port());
}

bool Address::has_host_of(const Address& other) const {
  if (any.sa_family != other.any.sa_family) return false;
  return is_v6() ? IN6_ARE_ADDR_EQUAL(&v6.sin6_addr, &other.v6.sin6_addr)
                 : v4.sin_addr.s_addr == other.v4.sin_addr.s_addr;
}

}  // namespace wavebrook::rtp
