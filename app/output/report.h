// The results that several subcommands print, as text and as JSON.
#pragma once

#include <cstdio>
#include <nlohmann/json.hpp>

#include "app/options/common_options.h"
#include "app/output/console.h"

namespace wavebrook::app {

using Json = nlohmann::ordered_json;

// Bytes of a file name that are not UTF-8 become U+FFFD.
std::string to_text(const Json& value, int indent = -1);
void print_json(const Json& value);

Json to_json(const VideoFormat& video);
Json to_json(const DecoderUse& use);
Json to_json(const SpeedComparison& speed);
void print_speed(std::FILE* file, const SpeedComparison& speed);

// Where tables go: standard output, unless the video goes there.
std::FILE* table_file(const TranscodeOptions& options);

struct Checks {
  Device device;
  std::optional<Backend> checker;  // That has agreed.
  std::optional<SpeedComparison> speed;
};

// What -e and -p found: as text, or under --json as more fields of `json`.
void print_checks(const Checks& checks, Json json, const ReportOptions& options, std::FILE* tables,
                  Console& console);

// The closing summary, with `more` added to its JSON. `what` describes the output.
void print_report(const TranscodeOptions& options, const TranscodeReport& report,
                  std::string_view what, const Json& more, Console& console);

}  // namespace wavebrook::app
