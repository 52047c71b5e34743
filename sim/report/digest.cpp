#include "sim/report/digest.hpp"

#include <algorithm>
#include <map>

#include <nlohmann/json.hpp>

namespace tilesim::report {
namespace {

struct JoinedOps {
  std::string name;
  std::string kind;
  Count cycles = 0;
  Count estimate = 0;
};

std::vector<JoinedOps> joined_ops(const Json& report) {
  std::map<std::pair<std::string, std::string>, JoinedOps> by_family;
  for (const char* list : {"ops", "transfers"}) {
    for (const Json& op : report.at(list)) {
      const auto name = op.at("name").get<std::string>();
      const std::string kind = op.value("op", op.value("kind", ""));
      const std::string family = op.value("family", name);
      const auto [entry, is_new] = by_family.try_emplace({family, kind}, JoinedOps{name, kind});
      JoinedOps& joined = entry->second;
      joined.name = is_new ? name : family;
      joined.cycles += op.at("cycles").get<Count>();
      joined.estimate += op.at("estimate").at("cycles").get<Count>();
    }
  }
  std::vector<JoinedOps> ops;
  for (auto& [family, joined] : by_family) {
    ops.push_back(std::move(joined));
  }
  return ops;
}

Json longest_json(std::vector<JoinedOps> ops) {
  constexpr std::size_t most_ops = 8;
  std::ranges::stable_sort(ops, std::greater{}, &JoinedOps::cycles);
  ops.resize(std::min(ops.size(), most_ops));
  Json list = Json::array();
  for (const auto& [name, kind, cycles, estimate] : ops) {
    list.push_back({{"name", name}, {"kind", kind}, {"cycles", cycles}, {"estimate", estimate}});
  }
  return list;
}

}  // namespace

Json report_digest(const Json& report) {
  Json digest;
  for (const char* key :
       {"cycles", "seconds", "steps", "replicas", "step_cycles", "flops", "estimate", "bound",
        "busy_cycles", "tile_cycles", "tokens", "training", "energy", "area"}) {
    if (report.contains(key)) {
      digest[key] = report[key];
    }
  }
  if (digest.contains("training")) {
    digest["training"].erase("chips");
  }
  for (const char* key : {"fits", "peak_tile_bytes", "categories"}) {
    digest["memory"][key] = report.at("memory").at(key);
  }
  digest["machine"]["chips"] = report.at("machine").at("chips");
  digest["machine"]["clock"] = report.at("machine").at("clock");
  digest["machine"]["tile"]["memory"] = report.at("machine").at("tile").at("memory");
  digest["longest"] = longest_json(joined_ops(report));
  return digest;
}

}  // namespace tilesim::report
