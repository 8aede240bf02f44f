#include "codec/rtp/secure/key.h"

#include <fmt/ranges.h>
#include <sys/stat.h>
#include <unistd.h>

#include <charconv>
#include <fstream>
#include <iomanip>

namespace wavebrook::rtp {
namespace {

constexpr std::string_view kBase64 =
    "ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz0123456789+/";
constexpr std::string_view kInline = "inline:";

std::string_view suite_of(const Key& key) {
  return key.is_gcm() ? "AEAD_AES_128_GCM" : "AES_CM_128_HMAC_SHA1_80";
}

bool is_key_length(size_t bytes) {
  return bytes == Key::kGcmBytes || bytes == Key::kCounterModeBytes;
}

// Cuts the bits of the values into groups of another width. The last group may be left over.
std::vector<uint8_t> regroup(const std::vector<uint8_t>& values, int from_bits, int to_bits) {
  std::vector<uint8_t> groups;
  uint32_t held = 0;
  int count = 0;
  for (const uint8_t value : values) {
    held = held << from_bits | value;
    for (count += from_bits; count >= to_bits; count -= to_bits)
      groups.push_back(held >> (count - to_bits) & ((1U << to_bits) - 1));
  }
  return groups;
}

}  // namespace

Result<Key> Key::generate() {
  Key key{std::vector<uint8_t>(kGcmBytes)};
  if (getentropy(key.bytes.data(), key.bytes.size()) != 0)
    return failure("the system gives no random bytes: {}", std::generic_category().message(errno));
  return key;
}

Status check_is_private(const std::string& path) {
  struct stat file {};
  if (stat(path.c_str(), &file) != 0)
    return failure("cannot read it: {}", std::generic_category().message(errno));
  if (S_ISDIR(file.st_mode)) return failure("it is a folder");
  if ((file.st_mode & (S_IRWXG | S_IRWXO)) != 0)
    return failure("other users can read or change the key in it; `chmod 600` keeps them out");
  return {};
}

Result<Key> Key::read_file(const std::string& path) {
  constexpr int kMaxWordLength = 256;
  WB_TRY(check_is_private(path));
  std::ifstream file(path);
  if (!file) return failure("cannot read it: {}", std::generic_category().message(errno));
  std::string digits, rest;
  file >> std::setw(kMaxWordLength) >> digits >> std::setw(1) >> rest;
  if (!rest.empty() || digits.find_first_not_of("0123456789abcdefABCDEF") != std::string::npos)
    return failure("it is no key, which has only hexadecimal digits; `generate key` makes one");
  if (digits.size() % 2 != 0 || !is_key_length(digits.size() / 2)) {
    return failure("it is too {}: a key has {} or {} digits, not {}; `generate key` makes one",
                   digits.size() < 2 * kCounterModeBytes ? "short" : "long", 2 * kGcmBytes,
                   2 * kCounterModeBytes, digits.size());
  }
  Key key{std::vector<uint8_t>(digits.size() / 2)};
  for (size_t i = 0; i < key.bytes.size(); ++i)
    std::from_chars(&digits[2 * i], &digits[2 * i + 2], key.bytes[i], 16);
  return key;
}

std::string Key::file_text() const { return fmt::format("{:02x}\n", fmt::join(bytes, "")); }

std::optional<Key> Key::from_sdp(std::string_view suite, std::string_view parameters) {
  // A colon or a semicolon would bring in key identifiers, which change the layout of packets.
  if (!parameters.starts_with(kInline)) return std::nullopt;
  parameters.remove_prefix(kInline.size());
  if (parameters.find_first_of(":;") != std::string_view::npos) return std::nullopt;
  std::vector<uint8_t> digits;
  for (const char letter : parameters.substr(0, parameters.find_first_not_of(kBase64)))
    digits.push_back(kBase64.find(letter));
  Key key{regroup(digits, 6, 8)};
  if (!is_key_length(key.bytes.size()) || suite != suite_of(key)) return std::nullopt;
  return key;
}

std::string Key::sdp_text() const {
  std::vector<uint8_t> padded = bytes;
  padded.resize((bytes.size() + 2) / 3 * 3);
  std::string text;
  for (const uint8_t digit : regroup(padded, 8, 6)) text += kBase64[digit];
  const size_t padding = padded.size() - bytes.size();
  text.replace(text.size() - padding, padding, padding, '=');
  return fmt::format("{} {}{}", suite_of(*this), kInline, text);
}

}  // namespace wavebrook::rtp
