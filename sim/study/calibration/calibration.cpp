#include "sim/study/calibration/calibration.hpp"

#include <cmath>

#include <fmt/core.h>
#include <nlohmann/json.hpp>

#include "models/core/random.hpp"
#include "sim/study/calibration/fit.hpp"
#include "sim/study/calibration/fitted_machine.hpp"
#include "sim/study/calibration/identifiability.hpp"
#include "sim/study/machine_figures.hpp"
#include "sim/study/processes.hpp"
#include "sim/study/statistics.hpp"

namespace tilesim::study {
namespace {

/// One measurement of one point.
struct MeasuredCase {
  Count point = 0;
  std::size_t position = 0;  ///< Its position among the point's measurements.
  Measurement measurement;
};
using MeasuredCases = std::vector<MeasuredCase>;

/// For each case, a simulated figure, if there is one.
using CaseFigures = std::vector<std::optional<double>>;

MeasuredCases cases_of(const Study& study) {
  MeasuredCases cases;
  for (Count point = 0; point < study.size(); ++point) {
    const std::vector<Measurement> measurements = study.point(point).measurements();
    for (std::size_t i = 0; i < measurements.size(); ++i) {
      cases.push_back({point, i, measurements[i]});
    }
  }
  if (cases.empty()) {
    throw InputError("no point has a measurement to fit to",
                     "give each point a measured.PATH, such as measured.cycles");
  }
  return cases;
}

std::vector<Count> points_of(const MeasuredCases& cases) {
  std::vector<Count> points;
  std::ranges::transform(cases, std::back_inserter(points), &MeasuredCase::point);
  points.erase(std::ranges::unique(points).begin(), points.end());
  return points;
}

class Calibrator {
 public:
  Calibrator(const Study& study, const CalibrationOptions& options, std::ostream* terminal)
      : m_study(study),
        m_keys(options.keys),
        m_cases(cases_of(study)),
        m_trials(study, m_keys, options.jobs, terminal) {
    const Machine machine = shared_machine(study, points_of(m_cases), m_keys).machine;
    for (const input::MachineKey* key : m_keys) {
      m_start.push_back(key->get(machine));
    }
  }

  report::Json run(Count most_folds) && {
    const std::vector<Count> points = points_of(m_cases);
    const Machine before = shared_machine(m_study, points, m_keys).machine;
    const report::Json ignored = drop_unusable_cases();
    const FitProblem problem = problem_of(m_cases);
    const KeyValues fitted = fit_keys(problem);
    const input::LoadedMachine after =
        shared_machine(m_study, points, m_keys, overrides_for(m_keys, fitted));
    report::Json document{{"version", calibration_version},
                          {"study", m_study.file.filename().string()}};
    add_keys(document, before, after.machine, identifiability_at(problem, fitted));
    add_errors(document, fitted, std::min(most_folds, std::ssize(points_of(m_cases))));
    document["ignored"] = ignored;
    document["runs"] = m_trials.run_count();
    document["machine_file"] = fitted_machine_yaml(after, m_keys);
    return document;
  }

 private:
  /// A case's simulated figure, if it can be compared with the measurement.
  std::optional<double> figure_of(const KeyValues& values, const MeasuredCase& measured) const {
    const MachineTrials::Run& result = m_trials.result_of(values, measured.point);
    return is_comparable(result.status, measured.measurement.path)
               ? result.figures[measured.position]
               : std::nullopt;
  }

  CaseFigures figures_at(const KeyValues& values, const MeasuredCases& cases) {
    m_trials.run(std::span(&values, 1), points_of(cases));
    CaseFigures figures;
    for (const MeasuredCase& measured : cases) {
      figures.push_back(figure_of(values, measured));
    }
    return figures;
  }

  /// Drops the cases that the starting machine gives no figure for, and returns them with reasons.
  report::Json drop_unusable_cases() {
    m_trials.run(std::span(&m_start, 1), points_of(m_cases));
    report::Json dropped = report::Json::array();
    std::erase_if(m_cases, [&](const MeasuredCase& measured) {
      if (figure_of(m_start, measured).value_or(0) > 0) {
        return false;
      }
      const std::string& reason = m_trials.result_of(m_start, measured.point).reason;
      dropped.push_back(
          {{"point", measured.point},
           {"path", measured.measurement.path},
           {"reason", reason.empty() ? "its report has no such figure above 0" : reason}});
      return true;
    });
    if (m_cases.empty()) {
      throw InputError(
          fmt::format("no measurement can be simulated. At point {}: {}",
                      dropped[0]["point"].dump(), dropped[0]["reason"].get<std::string>()),
          "start from a machine on which the points run");
    }
    return dropped;
  }

  FitProblem problem_of(const MeasuredCases& cases) {
    const auto residuals_of = [this, cases](std::span<const KeyValues> machines) {
      m_trials.run(machines, points_of(cases));
      std::vector<Residuals> all;
      for (const KeyValues& values : machines) {
        Residuals& residuals = all.emplace_back();
        for (const MeasuredCase& measured : cases) {
          const double figure = figure_of(values, measured).value_or(0);
          residuals.push_back(figure > 0 ? std::log(figure / measured.measurement.value) : NAN);
        }
      }
      return all;
    };
    std::vector<input::Bounds> bounds;
    std::ranges::transform(m_keys, std::back_inserter(bounds), &input::MachineKey::bounds);
    return {m_start, bounds, residuals_of};
  }

  /// Cross-validation: each case is simulated on a machine that was fitted without its point. Each
  /// such fit starts afresh, since the whole fit knows of that point.
  CaseFigures held_out_figures(Count folds) {
    std::vector<Count> points = points_of(m_cases);
    std::ranges::sort(points, {}, [](Count point) { return RandomKey(point).fraction(); });
    std::map<Count, Count> fold_of;
    for (Count i = 0; i < std::ssize(points); ++i) {
      fold_of[points[i]] = i % folds;
    }
    CaseFigures figures(m_cases.size());
    for (Count fold = 0; fold < folds; ++fold) {
      MeasuredCases kept;
      MeasuredCases held_out;
      for (const MeasuredCase& measured : m_cases) {
        (fold_of[measured.point] == fold ? held_out : kept).push_back(measured);
      }
      const KeyValues values = fit_keys(problem_of(kept));
      m_trials.run(std::span(&values, 1), points_of(held_out));
      for (std::size_t i = 0; i < m_cases.size(); ++i) {
        if (fold_of[m_cases[i].point] == fold) {
          figures[i] = figure_of(values, m_cases[i]);
        }
      }
    }
    return figures;
  }

  report::Json errors_of_cases(const CaseFigures& figures) const {
    std::vector<Prediction> predictions;
    for (std::size_t i = 0; i < m_cases.size(); ++i) {
      if (figures[i]) {
        predictions.push_back({*figures[i], m_cases[i].measurement.value});
      }
    }
    return errors_json(predictions);
  }

  void add_errors(report::Json& document, const KeyValues& fitted, Count folds) {
    const bool holds_out = folds > 1;
    const CaseFigures before = figures_at(m_start, m_cases);
    const CaseFigures after = figures_at(fitted, m_cases);
    const CaseFigures held_out = holds_out ? held_out_figures(folds) : CaseFigures(m_cases.size());
    document["before"] = errors_of_cases(before);
    document["after"] = errors_of_cases(after);
    document["held_out"] = holds_out ? errors_of_cases(held_out) : report::Json();
    document["folds"] = holds_out ? folds : 0;
    for (std::size_t i = 0; i < m_cases.size(); ++i) {
      const auto& [point, position, measurement] = m_cases[i];
      document["rows"].push_back({{"point", point},
                                  {"label", m_study.point(point).label()},
                                  {"path", measurement.path},
                                  {"measured", measurement.value},
                                  {"before", or_null(before[i])},
                                  {"after", or_null(after[i])},
                                  {"held_out", or_null(held_out[i])}});
    }
  }

  void add_keys(report::Json& document, const Machine& before, const Machine& after,
                std::span<const Identifiability> findings) const {
    report::Json figures = machine_figures(after);
    report::Json unsettled = report::Json::array();
    for (std::size_t i = 0; i < m_keys.size(); ++i) {
      const std::string name = study_key_of(*m_keys[i]);
      document["fitted"][name] = report::at_dotted_path(figures, name);
      std::vector<std::string> partners;
      for (const std::size_t partner : findings[i].partners) {
        partners.push_back(study_key_of(*m_keys[partner]));
      }
      document["keys"].push_back({{"key", name},
                                  {"before", m_keys[i]->text(before)},
                                  {"after", m_keys[i]->text(after)},
                                  {"finding", finding_names.at(index(findings[i].finding))},
                                  {"uncertainty", or_null(findings[i].uncertainty)},
                                  {"trades_off_with", partners}});
      if (findings[i].finding != Finding::Settled) {
        unsettled.push_back(name);
      }
    }
    document["unsettled"] = unsettled;
  }

  const Study& m_study;
  FittedKeys m_keys;
  MeasuredCases m_cases;
  MachineTrials m_trials;
  KeyValues m_start;
};

}  // namespace

report::Json calibrate(const Study& study, const CalibrationOptions& options,
                       std::ostream* terminal) {
  const Processes holds_signals;  // Ctrl-C between two batches then interrupts the second.
  return Calibrator(study, options, terminal).run(options.folds);
}

}  // namespace tilesim::study
