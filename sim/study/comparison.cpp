#include "sim/study/comparison.hpp"

#include <fmt/core.h>
#include <nlohmann/json.hpp>

#include "sim/input/formats/files.hpp"
#include "sim/report/report.hpp"

namespace tilesim::study {
namespace {

constexpr int comparison_version = 1;

/// Named figures, in their order.
using Figures = std::vector<std::pair<std::string, report::Json>>;

/// An op or a transfer.
struct Entry {
  std::string kind;
  Count cycles = 0;
  Figures phases;
  std::string family{};
  report::Json joules = nullptr;  ///< Null if it is not known.
};

/// All that is compared of one report.
struct Side {
  std::optional<bool> fits;  ///< Unknown for a plan, unless that overflows.
  Figures machine;
  Figures totals;
  std::vector<std::pair<std::string, Entry>> ops;
  std::vector<std::pair<std::string, Entry>> transfers;
};

[[noreturn]] void refuse_report(const std::filesystem::path& path, const std::string& problem) {
  throw InputError(Origin::of(path.string()), "this is no report of tilesim: " + problem,
                   "give a report.json, as tilesim run --out writes it");
}

report::Json read_report(const std::filesystem::path& path) {
  constexpr int deepest = 16;
  const auto within_limit = [&](int depth, report::Json::parse_event_t /*event*/,
                                report::Json& /*parsed*/) {
    if (depth > deepest) {
      refuse_report(path, "it is nested too deeply");
    }
    return true;
  };
  std::ifstream file = input::open_input(path, {});
  report::Json report = report::Json::parse(file, within_limit);
  if (report.at("version") != report::report_version) {
    throw InputError(
        Origin::of(path.string()),
        fmt::format("this program does not read version {}", report::json_line(report["version"])),
        "use a newer tilesim");
  }
  return report;
}

/// Runs a reader of a report, and attributes its errors to the file.
auto reading(const std::filesystem::path& path, const auto& read) {
  try {
    return read();
  } catch (const report::Json::exception& error) {
    const std::string_view message = error.what();
    refuse_report(path, std::string(message.substr(message.find(']') + 2)));
  }
}

Figures counts_in(const report::Json& object, const std::string& prefix = {}) {
  Figures figures;
  for (const auto& [name, value] : object.items()) {
    figures.emplace_back(prefix + name, value.get<Count>());
  }
  return figures;
}

Entry entry_of(const report::Json& op, const char* kind_key, bool is_simulated) {
  const report::Json& figures = is_simulated ? op : op.at("estimate");
  return {op.at(kind_key), figures.at("cycles"), counts_in(figures.at("phases")),
          op.value("family", ""),
          is_simulated && op.contains("joules") ? report::Json(op.at("joules").get<double>())
                                                : report::Json()};
}

/// The figures of a training step, and for a run the parts of its time and memory.
Figures training_totals(const report::Json& report, bool is_simulated) {
  const report::Json& training = report.at("training");
  Figures totals;
  if (is_simulated) {
    totals.emplace_back("step_cycles", report.at("step_cycles").get<Count>());
    if (training.contains("samples_per_second")) {
      totals.emplace_back("training.samples_per_second",
                          training.at("samples_per_second").get<double>());
    }
    for (const std::string key : {"cycles", "memory"}) {
      std::ranges::move(counts_in(training.at(key), "training." + key + "."),
                        std::back_inserter(totals));
    }
  }
  std::ranges::move(counts_in(training.at("remote_bytes"), "training.remote_bytes."),
                    std::back_inserter(totals));
  for (const std::string key : {"micro_batches", "stages", "turns"}) {
    totals.emplace_back("training." + key, training.at(key).get<Count>());
  }
  return totals;
}

Figures totals_of(const report::Json& report, bool is_simulated) {
  Figures totals{{"estimate.cycles", report.at("estimate").at("cycles").get<Count>()}};
  if (is_simulated) {
    totals.insert(totals.begin(), {{"cycles", report.at("cycles").get<Count>()},
                                   {"seconds", report.at("seconds").get<double>()}});
    totals.emplace_back("memory.peak_tile_bytes",
                        report.at("memory").at("peak_tile_bytes").get<Count>());
    std::ranges::move(counts_in(report.at("tile_cycles"), "tile_cycles."),
                      std::back_inserter(totals));
  }
  for (const char* key : {"flops", "steps", "replicas"}) {
    totals.emplace_back(key, report.at(key).get<Count>());
  }
  if (report.contains("training")) {
    std::ranges::move(training_totals(report, is_simulated), std::back_inserter(totals));
  }
  return totals;
}

/// The numbers under `energy` or `area`, and then those of its parts.
Figures section_totals(const report::Json& report, const std::string& section) {
  Figures totals;
  for (const auto& [name, value] : report.at(section).items()) {
    if (value.is_number()) {
      totals.emplace_back(fmt::format("{}.{}", section, name), value.get<double>());
    }
  }
  for (const auto& [name, value] : report.at(section).at("parts").items()) {
    totals.emplace_back(fmt::format("{}.parts.{}", section, name), value.get<double>());
  }
  return totals;
}

/// Energy and area are compared only if the `other` report has them too.
Side side_of(const report::Json& report, const report::Json& other, bool is_simulated) {
  Side side;
  if (const report::Json fits =
          report.value(report::Json::json_pointer("/memory/fits"), report::Json());
      !fits.is_null()) {
    side.fits = fits.get<bool>();
  }
  side.totals = totals_of(report, is_simulated);
  for (const std::string section : {"energy", "area"}) {
    if (report.contains(section) && other.contains(section)) {
      std::ranges::move(section_totals(report, section), std::back_inserter(side.totals));
    }
  }
  const report::Json machine = report.at("machine").flatten();
  for (const auto& [pointer, value] : machine.items()) {
    std::string key = pointer.substr(std::min<std::size_t>(pointer.size(), 1));
    std::ranges::replace(key, '/', '.');
    side.machine.emplace_back(key, value);
  }
  for (const report::Json& op : report.at("ops")) {
    side.ops.emplace_back(op.at("name"), entry_of(op, "op", is_simulated));
  }
  for (const report::Json& transfer : report.at("transfers")) {
    const Count chip = transfer.at("chip");
    const Entry entry = entry_of(transfer, "kind", is_simulated);
    side.transfers.emplace_back(
        fmt::format("{} {}{}", entry.kind, transfer.at("name").get<std::string>(),
                    chip > 0 ? fmt::format(" on chip {}", chip) : ""),
        entry);
  }
  return side;
}

/// Calls `visit` with each name and each side's item of that name, or null. The names of `a` come
/// first.
template <class Item>
void pair_up(const std::vector<std::pair<std::string, Item>>& a,
             const std::vector<std::pair<std::string, Item>>& b, const auto& visit) {
  std::map<std::string_view, const Item*> left;
  for (const auto& [name, item] : b) {
    left.emplace(name, &item);
  }
  for (const auto& [name, item] : a) {
    const auto partner = left.extract(name);
    visit(name, &item, partner ? partner.mapped() : nullptr);
  }
  for (const auto& [name, item] : b) {
    if (left.contains(name)) {
      visit(name, nullptr, &item);
    }
  }
}

report::Json figures_json(const Figures& a, const Figures& b, bool keeps_equal) {
  report::Json list = report::Json::array();
  pair_up(a, b,
          [&](const std::string& name, const report::Json* before, const report::Json* after) {
            const report::Json pair{{"name", name},
                                    {"a", before != nullptr ? *before : report::Json()},
                                    {"b", after != nullptr ? *after : report::Json()}};
            if (keeps_equal || pair["a"] != pair["b"]) {
              list.push_back(pair);
            }
          });
  return list;
}

report::Json entries_json(const auto& a, const auto& b) {
  report::Json list = report::Json::array();
  pair_up(a, b, [&](const std::string& name, const Entry* before, const Entry* after) {
    const Entry none{};
    const Entry& first = before != nullptr ? *before : none;
    const Entry& second = after != nullptr ? *after : none;
    const std::string& family = after != nullptr ? second.family : first.family;
    list.push_back({{"name", name},
                    {"op", after != nullptr ? second.kind : first.kind},
                    {"family", family.empty() ? name : family},
                    {"a", before != nullptr ? report::Json(first.cycles) : report::Json()},
                    {"b", after != nullptr ? report::Json(second.cycles) : report::Json()},
                    {"change", checked_sum(second.cycles, checked_product(first.cycles, -1))},
                    {"phases", figures_json(first.phases, second.phases, false)},
                    {"joules", {{"a", first.joules}, {"b", second.joules}}}});
  });
  return list;
}

}  // namespace

report::Json compare_reports(const std::filesystem::path& a, const std::filesystem::path& b) {
  const auto file_in = [](const std::filesystem::path& path) {
    std::error_code unknown;
    return std::filesystem::is_directory(path, unknown) ? path / "report.json" : path;
  };
  const report::Json first = reading(file_in(a), [&] { return read_report(file_in(a)); });
  const report::Json second = reading(file_in(b), [&] { return read_report(file_in(b)); });
  const bool is_simulated = first.contains("cycles") && second.contains("cycles");
  const Side before = reading(file_in(a), [&] { return side_of(first, second, is_simulated); });
  const Side after = reading(file_in(b), [&] { return side_of(second, first, is_simulated); });
  const auto fits = [](const Side& side) {
    return side.fits ? report::Json(*side.fits) : report::Json();
  };
  return {{"version", comparison_version},
          {"a", a.string()},
          {"b", b.string()},
          {"fits", {{"a", fits(before)}, {"b", fits(after)}}},
          {"simulated", is_simulated},
          {"machine", figures_json(before.machine, after.machine, false)},
          {"totals", figures_json(before.totals, after.totals, true)},
          {"ops", entries_json(before.ops, after.ops)},
          {"transfers", entries_json(before.transfers, after.transfers)}};
}

}  // namespace tilesim::study
