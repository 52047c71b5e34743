#include "sim/study/check.hpp"

#include <set>

#include <fmt/core.h>
#include <nlohmann/json.hpp>

#include "models/core/random.hpp"
#include "sim/run/run.hpp"
#include "sim/study/columns.hpp"
#include "sim/study/report_paths.hpp"

namespace tilesim::study {
namespace {

/// Why a path has no figure, and what to do.
struct MissingFigure {
  std::string cause;  ///< Empty unless the machine is the cause.
  std::string remedy;
};

std::optional<MissingFigure> missing_figure(const report::Json& blank, std::string_view path) {
  const std::optional<std::string> remedy = path_remedy(blank, path);
  if (!remedy) {
    return std::nullopt;
  }
  const std::string_view model = optional_model_of(path);
  if (model.empty() || blank.contains(model)) {
    return MissingFigure{"", *remedy};
  }
  return MissingFigure{
      fmt::format("this machine reports no {}, since none is known", model),
      fmt::format("choose another machine, or set its {}.known to true and give its figures",
                  model)};
}

class StudyChecker {
 public:
  explicit StudyChecker(const Study& study) : m_study(study) {
    std::set<std::string_view> known(study.keys.begin(), study.keys.end());
    const auto add_names = [&](const Formula& formula) {
      for (const std::string& name : formula.arithmetic.names()) {
        if (!known.contains(name)) {
          m_unknown.push_back({&formula, name});
        }
      }
    };
    for (const Formula& column : study.columns) {
      add_names(column);
      known.insert(column.name);
    }
    for (const Formula* formula : study.goal_formulas()) {
      add_names(*formula);
    }
    if (study.own_estimate) {
      add_names(*study.own_estimate);
    }
  }

  void run() && {
    Count longest = 1;
    for (const SweepAxis& axis : m_study.axes) {
      longest = std::max(longest, std::ssize(axis.choices));
    }
    // Stepping all the axes together covers every choice with the fewest loads.
    for (Count turn = 0; turn < longest; ++turn) {
      std::vector<Count> choices;
      for (const SweepAxis& axis : m_study.axes) {
        choices.push_back(turn % std::ssize(axis.choices));
      }
      if (const std::optional<InputError> fault = fault_of(choices); fault && m_study.size() == 1) {
        throw InputError(*fault);
      }
    }
    for (std::size_t axis = 0; axis < m_study.axes.size(); ++axis) {
      for (Count choice = 0; choice < std::ssize(m_study.axes[axis].choices); ++choice) {
        require_loadable(axis, choice);
      }
    }
    require_known_names();
  }

 private:
  struct UnknownName {
    const Formula* formula;
    std::string name;
    std::optional<MissingFigure> missing{};  ///< Empty until a point has loaded.
  };

  /// Requires that a choice loads with some combination of the other axes. If there are very many
  /// combinations, it tries a sample.
  void require_loadable(std::size_t axis, Count choice) {
    constexpr Count most_trials = 64;
    const Count length = std::ssize(m_study.axes[axis].choices);
    const bool samples = m_study.size() / length > most_trials;
    const RandomKey random(0);
    std::optional<InputError> first_fault;
    for (Count trial = 0; !m_loadable.contains({axis, choice}); ++trial) {
      if (trial == (samples ? most_trials : m_study.size())) {
        throw InputError(first_fault.value());
      }
      std::vector<Count> choices =
          m_study.choices_of(samples ? random.with(trial).below(m_study.size()) : trial);
      if (samples || choices[axis] == choice) {
        choices[axis] = choice;
        const std::optional<InputError> fault = fault_of(choices);
        first_fault = first_fault ? first_fault : fault;
      }
    }
  }

  std::optional<InputError> fault_of(std::span<const Count> choices) {
    try {
      const Point point = m_study.point(choices);
      const std::vector<Measurement> measurements = point.measurements();
      point.check_given();
      look_up_names(point, measurements, point.load());
    } catch (const InputError& error) {
      if (!error.is_capacity_error() && !error.lacks_plan()) {
        return error;
      }
    }
    for (std::size_t axis = 0; axis < choices.size(); ++axis) {
      m_loadable.emplace(axis, choices[axis]);
    }
    return std::nullopt;
  }

  void look_up_names(const Point& point, std::span<const Measurement> measurements,
                     const input::Job& job) {
    if (measurements.empty() && m_unknown.empty()) {
      return;
    }
    const report::Json blank = report::report_document(run::blank_result(job));
    for (const auto& [path, origin, value] : measurements) {
      if (const std::optional<MissingFigure> missing = missing_figure(blank, path)) {
        const std::string cause =
            missing->cause.empty() ? "a report has no such figure" : missing->cause;
        throw InputError(origin, fmt::format("measured.{}: {}", path, cause), missing->remedy);
      }
    }
    for (UnknownName& unknown : m_unknown) {
      const bool is_known = value_named(unknown.name, point, job.params, blank).has_value();
      unknown.missing = is_known ? std::nullopt : missing_figure(blank, unknown.name);
    }
    std::erase_if(m_unknown, [](const UnknownName& unknown) { return !unknown.missing; });
  }

  void require_known_names() const {
    for (const auto& [formula, name, missing] : m_unknown) {
      if (missing) {
        const std::string fault = missing->cause.empty()
                                      ? "is no param, earlier column or figure of the report"
                                      : "has no value: " + missing->cause;
        throw InputError(formula->origin, fmt::format("{}: '{}' {}", formula->path, name, fault),
                         missing->remedy);
      }
    }
  }

  const Study& m_study;
  /// The choices known to load, each as its axis and position.
  std::set<std::pair<std::size_t, Count>> m_loadable;
  std::vector<UnknownName> m_unknown;
};

}  // namespace

void check_study(const Study& study) {
  StudyChecker(study).run();
}

}  // namespace tilesim::study
