// A subcommand declares its options as data. Only parser.cc knows the parser.
#pragma once

#include <memory>
#include <optional>
#include <string>
#include <variant>
#include <vector>

#include "kernels/runtime/check_range.h"

namespace wavebrook::app {

struct Option {
  // A plain string must be given; the others are optional.
  using Target =
      std::variant<bool*, std::string*, std::optional<std::string>*, std::optional<int64_t>*,
                   std::optional<double>*, std::vector<std::string>*>;

  std::string names;  // Such as "-o,--output"; without dashes it is positional.
  std::string value_name;
  Target target;
  std::string help;

  bool is_given() const;
};
using Options = std::vector<Option>;

inline void append(Options& options, const Options& more) {
  options.insert(options.end(), more.begin(), more.end());
}

// Takes out those with these names.
void remove(Options& options, std::initializer_list<std::string_view> names);
// Gives those with these names another help text.
void reword(Options& options, std::initializer_list<std::string_view> names, std::string_view help);

// The options that were given, as words that a shell takes back to the same.
std::string spell(const Options& options);
std::string shell_word(std::string_view text);

class Command {
 public:
  virtual ~Command() = default;

  virtual Options options() = 0;
  virtual Status run() = 0;
};

std::unique_ptr<Command> make_bench_command();
std::unique_ptr<Command> make_compare_command();
std::unique_ptr<Command> make_decode_command();
std::unique_ptr<Command> make_devices_command();
std::unique_ptr<Command> make_encode_command();
std::unique_ptr<Command> make_filter_command();
std::unique_ptr<Command> make_join_command();
std::unique_ptr<Command> make_kernel_command();
std::unique_ptr<Command> make_motion_command();
std::unique_ptr<Command> make_probe_command();
std::unique_ptr<Command> make_receive_command();
std::unique_ptr<Command> make_send_command();
std::unique_ptr<Command> make_stereo_command();
std::unique_ptr<Command> make_sweep_command();
std::unique_ptr<Command> make_verify_command();

// As check_range, and a given value replaces `target`.
Status assign_in_range(int& target, std::string_view option, std::optional<int64_t> value,
                       int least, int most);

template <class Named>
std::vector<std::string_view> names_of(const std::vector<Named>& all) {
  std::vector<std::string_view> names;
  names.reserve(all.size());
  for (const Named& one : all) names.push_back(one.name);
  return names;
}

// The position of `name` in `names`. The error lists them.
Result<int> find_name(std::string_view what, std::string_view name,
                      const std::vector<std::string_view>& names);

}  // namespace wavebrook::app
