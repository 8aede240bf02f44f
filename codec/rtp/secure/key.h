// A key is SRTP's master key and salt. No message may ever show it.
#pragma once

#include <optional>
#include <string>
#include <vector>

#include "kernels/runtime/status.h"

namespace wavebrook::rtp {

struct Key {
  // The length of a key tells its cipher: AES-128 in GCM, or in counter mode with HMAC-SHA1.
  static constexpr size_t kGcmBytes = 28, kCounterModeBytes = 30;

  static Result<Key> generate();
  // A key file has one line of hexadecimal digits.
  static Result<Key> read_file(const std::string& path);
  std::string file_text() const;
  // These two take and give what follows the tag of SDP's attribute crypto (RFC 4568).
  static std::optional<Key> from_sdp(std::string_view suite, std::string_view parameters);
  std::string sdp_text() const;

  bool is_gcm() const { return bytes.size() == kGcmBytes; }
  int tag_bytes() const { return is_gcm() ? 16 : 10; }
  bool operator==(const Key&) const = default;

  std::vector<uint8_t> bytes;
};

// Fails if anyone but its owner may read or change this file, which holds a key.
Status check_is_private(const std::string& path);

}  // namespace wavebrook::rtp
