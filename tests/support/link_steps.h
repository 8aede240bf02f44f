// For tests that run the two ends of a link as a user would. See tests/app/link-steps.
#pragma once

#include <nlohmann/json.hpp>

#include "tests/support/recipes.h"

namespace wavebrook::test {

class LinkSteps : public Recipes {
 protected:
  std::string steps(const std::string& commands) const {
    return output_of(
        fmt::format(". '{}/tests/app/link-steps'\n{}", source_folder().string(), commands));
  }
  nlohmann::json json_in(const std::string& name) const {
    return nlohmann::json::parse(read(name));
  }
  // As we decode them.
  std::string pictures_of(const std::string& name) const {
    return output_of(fmt::format("wavebrook decode {} -q --raw -o - | md5sum", name));
  }
  std::string md5_of(const std::string& name) const { return output_of("md5sum <" + name); }
};

}  // namespace wavebrook::test
