// Tests who gets into a link, without sockets. Nothing here is sent anywhere.
#include <gmock/gmock.h>

#include "codec/rtp/receive/gate.h"
#include "codec/rtp/send/sender.h"
#include "tests/support/pictures.h"

namespace wavebrook::test {
namespace {

using rtp::Port;

rtp::Address host_at(const std::string& text) {
  return must(rtp::Address::from_numbers(text, 5004));
}

// Joins an encrypter to a gate with two paths.
struct KeyedLink {
  explicit KeyedLink(const rtp::Key& key)
      : encrypter(must(rtp::Encrypter::open(key))),
        gate(
            must(rtp::Gate::open({.video = {host_at("::1"), host_at("::1")}, .key = key}, false))) {
  }

  Bytes encrypt(const rtp::Datagrams& plain) {
    rtp::Datagrams sealed;
    must(encrypter.encrypt(plain, sealed));
    const rtp::Bytes bytes = sealed.bytes_of(sealed.entries()[0]);
    return {bytes.begin(), bytes.end()};
  }
  Bytes packet(int64_t number, uint32_t ssrc = 7) {
    rtp::Datagrams plain;
    plain.begin(Port::kVideo, {false, rtp::kVideoType, static_cast<uint16_t>(number), 0, ssrc});
    plain.add_number(number, 8);
    return encrypt(plain);
  }
  Bytes report() {
    rtp::Datagrams plain;
    rtp::SenderReport{7}.write(Port::kVideoReports, "test", plain);
    rtp::write_rollovers(7, encrypter.rollovers(7, 2), plain);
    return encrypt(plain);
  }
  bool admits(const Bytes& datagram, size_t path = 0) {
    return gate.admit(datagram, {Port::kVideo, path, host_at("203.0.113.9")}, counts).has_value();
  }

  rtp::Encrypter encrypter;
  rtp::Gate gate;
  rtp::ReceiveCounts counts;
};

std::vector<rtp::Key> both_kinds_of_key() {
  return {must(rtp::Key::generate()), {Bytes(rtp::Key::kCounterModeBytes, 0xFB)}};
}

TEST(LinkPrivacy, KnowsWhichAddressesArePublic) {
  for (const char* local :
       {"127.0.0.1", "127.255.0.9", "10.1.2.3", "172.16.0.0", "172.31.255.255", "192.168.0.1",
        "169.254.9.9", "100.64.0.1", "0.0.0.0", "224.0.0.251", "239.1.2.3", "::1", "fd00::7",
        "fe80::1", "ff02::1", "ff15::7", "::ffff:10.0.0.1"})
    EXPECT_FALSE(host_at(local).is_public()) << local;
  for (const char* open :
       {"192.0.2.7", "11.0.0.0", "172.15.255.255", "172.32.0.0", "192.169.0.1", "100.128.0.0",
        "224.0.1.1", "232.1.2.3", "2001:db8::7", "ff3e::7", "::ffff:192.0.2.7"})
    EXPECT_TRUE(host_at(open).is_public()) << open;
}

TEST(LinkPrivacy, APublicAddressNeedsAKeyOrPlain) {
  const std::vector paths = {host_at("10.0.0.1"), host_at("192.0.2.7")};
  EXPECT_THAT(rtp::SendOptions{.to = paths}.check_privacy().message(),
              testing::HasSubstr("192.0.2.7 is a public address"));
  EXPECT_TRUE((rtp::SendOptions{.to = paths, .allows_public = true}.check_privacy().ok()));
  EXPECT_TRUE((rtp::SendOptions{.to = paths, .key = rtp::Key()}.check_privacy().ok()));

  rtp::ReceiveCounts counts;
  const auto admits = [&](const rtp::Description& link, bool is_plain, const rtp::Address& from) {
    return must(rtp::Gate::open(link, is_plain))
        .admit({}, {Port::kVideo, 0, from}, counts)
        .has_value();
  };
  EXPECT_TRUE(admits({}, false, paths[0]));
  EXPECT_FALSE(admits({}, false, paths[1]));
  EXPECT_TRUE(admits({}, true, paths[1]));
  EXPECT_TRUE(admits({.senders = {paths[1]}}, true, paths[1].with_port(9)));
  EXPECT_FALSE(admits({.senders = {paths[1]}}, true, paths[0]));
  EXPECT_EQ(counts.from_public, 1);
  EXPECT_EQ(counts.foreign, 1);
}

TEST(LinkPrivacy, OnlyGenuinePacketsGetInAndOnlyOnce) {
  for (const rtp::Key& key : both_kinds_of_key()) {
    KeyedLink link(key), stranger(must(rtp::Key::generate()));
    for (const Bytes& genuine : {link.packet(1), link.packet(2), link.report()}) {
      const rtp::ReceiveCounts before = link.counts;
      for (size_t bit = 0; bit < 8 * genuine.size(); ++bit) {
        Bytes changed = genuine;
        changed[bit / 8] ^= 1 << bit % 8;
        EXPECT_FALSE(link.admits(changed)) << bit;
        EXPECT_FALSE(link.admits({genuine.begin(), genuine.begin() + bit / 8})) << bit;
      }
      EXPECT_EQ(link.counts.rejected + link.counts.replayed - before.rejected - before.replayed,
                16 * genuine.size());
      EXPECT_TRUE(link.admits(genuine));
      EXPECT_TRUE(link.admits(genuine, 1));
      link.counts = {};
      EXPECT_FALSE(link.admits(genuine));
      EXPECT_EQ(link.counts.replayed, 1);
    }
    EXPECT_FALSE(link.admits(stranger.packet(3)));
    EXPECT_EQ(link.counts.rejected, 1);
    EXPECT_TRUE(link.admits(link.packet(3)));
  }
}

// The sender skips most numbers, so that they wrap in a few packets.
TEST(LinkPrivacy, AReceiverJoinsLateAndOutlivesAnOutage) {
  for (const rtp::Key& key : both_kinds_of_key()) {
    KeyedLink link(key);
    int64_t number = 0;
    const auto next = [&] {
      number += 20'000;
      link.packet(number, 8);
      return link.packet(number);
    };
    Bytes old;
    for (const int unheard : {200'000, 50}) {
      for (int i = 0; i < unheard; ++i) next();
      EXPECT_FALSE(link.admits(next()));
      for (int i = 0; i < 2; ++i) EXPECT_TRUE(link.admits(link.report()));
      EXPECT_TRUE(link.admits(link.packet(number + 1, 8)));
      const Bytes first = link.packet(number + 1);
      EXPECT_FALSE(link.admits(old));
      EXPECT_TRUE(link.admits(first));
      EXPECT_FALSE(link.admits(first));
      for (int i = 0; i < 10; ++i) EXPECT_TRUE(link.admits(next())) << i;
      old = first;
    }
  }
}

TEST(LinkPrivacy, AnSdpFileCarriesTheKey) {
  for (const rtp::Key& key : both_kinds_of_key()) {
    const std::string text = rtp::write_sdp({.video = {host_at("::1")}, .key = key}, {}, 1);
    EXPECT_EQ(must(rtp::read_sdp(text, ignore_notice)).key, key);
  }
}

}  // namespace
}  // namespace wavebrook::test
