// For the files that write JSON.
#pragma once

#include <nlohmann/json.hpp>

#include "gpu/devices.hpp"

namespace kpack {

inline nlohmann::json text_or_null(std::string_view text) {
  return text.empty() ? nlohmann::json() : nlohmann::json(printable(text));
}

inline nlohmann::json devices_as_json(const Gpus& gpus) {
  nlohmann::json devices = nlohmann::json::array();
  for (const Device& device : gpus.devices) {
    nlohmann::json& object = devices.emplace_back();
    const Platform& platform = *gpus.find(device.platform);
    object["platform"] = printable(device.platform);
    object["number"] = printable(device.number);
    object["name"] = printable(device.name);
    object["architecture"] = text_or_null(device.abilities.architecture);
    object["uuid"] = text_or_null(device.uuid);
    object["driver"] = text_or_null(platform.driver);
    object["cuda_version"] = text_or_null(platform.cuda_version);
  }
  return devices;
}

}  // namespace kpack
