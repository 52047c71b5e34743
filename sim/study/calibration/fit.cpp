// The fit uses Levenberg-Marquardt. Keys are whole numbers and the simulated figures have plateaus,
// so it restarts whenever a large jump, or a step of 1, in one key does better.
#include "sim/study/calibration/fit.hpp"

#include <algorithm>
#include <cmath>
#include <numeric>

#include <unsupported/Eigen/LevenbergMarquardt>

#include "sim/study/calibration/slopes.hpp"

namespace tilesim::study {
namespace {

using KeyList = std::vector<std::size_t>;

/// The problem as Eigen takes it: the unknowns are the logarithmic steps of some keys.
class StepFunctor : public Eigen::DenseFunctor<double> {
 public:
  StepFunctor(const FitProblem& problem, const KeyValues& from, const KeyList& keys, Count rows)
      : DenseFunctor(static_cast<int>(keys.size()), static_cast<int>(rows + std::ssize(keys))),
        m_problem(problem),
        m_from(from),
        m_keys(keys) {}

  KeyValues values_at(const Eigen::VectorXd& steps) const {
    KeyValues moved = m_from;
    for (Count i = 0; i < steps.size(); ++i) {
      const std::size_t key = m_keys[i];
      moved[key] = stepped(m_from[key], steps[i], m_problem.bounds[key]);
    }
    return moved;
  }

  int operator()(const Eigen::VectorXd& steps, Eigen::VectorXd& errors) const {
    constexpr double failed_run = 100;  // Worse than any run's residual, so the step is refused.
    const Residuals residuals = m_problem.residuals_at(values_at(steps));
    for (Count row = 0; row < std::ssize(residuals); ++row) {
      errors[row] = std::isfinite(residuals[row]) ? residuals[row] : failed_run;
    }
    errors.tail(inputs()) = step_penalty * steps;
    return 0;
  }

  /// The Jacobian. It costs two trials a key, so it is reused until some key has moved by more than
  /// `probe_step`.
  int df(const Eigen::VectorXd& steps, Eigen::MatrixXd& jacobian) {
    if (m_slopes.size() == 0 || (steps - m_slopes_taken_at).cwiseAbs().maxCoeff() > probe_step) {
      m_slopes = slopes_at(m_problem, values_at(steps), m_keys);
      m_slopes_taken_at = steps;
    }
    jacobian.topRows(m_slopes.rows()) = m_slopes;
    jacobian.bottomRows(inputs()) = step_penalty * Eigen::MatrixXd::Identity(inputs(), inputs());
    return 0;
  }

 private:
  /// A weak penalty on each step (Tikhonov regularisation), which holds still any key that the data
  /// leave free.
  static constexpr double step_penalty = 1e-5;

  const FitProblem& m_problem;
  const KeyValues& m_from;
  const KeyList& m_keys;
  Eigen::MatrixXd m_slopes;
  Eigen::VectorXd m_slopes_taken_at;
};

/// Minimises the sum of squared residuals, and keeps the best values that it has seen.
class Fitter {
 public:
  explicit Fitter(const FitProblem& problem)
      : m_problem(problem), m_best(problem.start), m_keys(m_best.size()) {
    std::iota(m_keys.begin(), m_keys.end(), 0);
  }

  KeyValues run() && {
    constexpr Count most_restarts = 8;
    constexpr double worthwhile = 0.98;  // A restart must bring the misfit under this share.
    find_scales();
    for (Count restart = 0; restart < most_restarts && misfit_of(m_best) > 0; ++restart) {
      descend();
      const double before = misfit_of(m_best);
      if (before > 0) {
        try_coarse_steps();
        try_jumps();
      }
      if (misfit_of(m_best) >= worthwhile * before) {
        break;
      }
    }
    restore_drifted_keys();
    return m_best;
  }

 private:
  double misfit_of(const KeyValues& values) const {
    const double sum = sum_of_squares(m_problem.residuals_at(values));
    return std::isfinite(sum) ? sum : HUGE_VAL;
  }

  void consider(const KeyValues& values) {
    if (misfit_of(values) < misfit_of(m_best)) {
      m_best = values;
    }
  }

  /// Whether a step of 1 is so large a share of a key that rounding it spoils the others' fit.
  bool is_coarse(std::size_t key) const {
    constexpr Count largest_coarse = 32;
    return m_best[key] <= largest_coarse;
  }

  KeyList fine_keys() const {
    KeyList keys = m_keys;
    std::erase_if(keys, [&](std::size_t key) { return is_coarse(key); });
    return keys;
  }

  KeyValues descended(const KeyValues& from, const KeyList& keys) const {
    constexpr Count most_trials = 24;
    constexpr double tolerance = 1e-3;
    if (const double misfit = misfit_of(from); keys.empty() || misfit == 0 || misfit == HUGE_VAL) {
      return from;
    }
    StepFunctor functor(m_problem, from, keys, std::ssize(m_problem.residuals_at(from)));
    Eigen::LevenbergMarquardt<StepFunctor> solver(functor);
    solver.setExternalScaling(true);  // Steps are alike in scale, and the first is at most e-fold.
    solver.diag().setOnes(functor.inputs());
    solver.setFactor(1);
    solver.setFtol(tolerance);
    solver.setMaxfev(most_trials);
    Eigen::VectorXd steps = Eigen::VectorXd::Zero(functor.inputs());
    solver.minimize(steps);
    return functor.values_at(steps);
  }

  /// Fits all the keys, and then the fine ones again if a coarse one has been rounded.
  void descend() {
    const KeyValues from = m_best;
    consider(descended(from, m_keys));
    const auto is_rounded = [&](std::size_t key) {
      return is_coarse(key) && m_best[key] != from[key];
    };
    if (std::ranges::any_of(m_keys, is_rounded)) {
      consider(descended(m_best, fine_keys()));
    }
  }

  /// Moves each coarse key a little either way, and fits the fine keys again.
  void try_coarse_steps() {
    for (const std::size_t key : m_keys) {
      if (!is_coarse(key)) {
        continue;
      }
      for (const Count step : {-1, 1}) {
        KeyValues moved = m_best;
        moved[key] =
            std::clamp(moved[key] + step, m_problem.bounds[key].least, m_problem.bounds[key].most);
        if (misfit_of(moved) != misfit_of(m_best)) {
          consider(descended(moved, fine_keys()));
        }
      }
    }
  }

  /// Tries large jumps in each key if the fit is still poor, or if the key is on a plateau, where
  /// its slope says nothing.
  void try_jumps() {
    constexpr double poor_residual = 0.02;
    const auto rows = static_cast<double>(m_problem.residuals_at(m_best).size());
    for (const std::size_t key : m_keys) {
      const bool is_poor = std::sqrt(misfit_of(m_best) / rows) > poor_residual;
      if (is_poor || is_on_plateau(m_problem, m_best, key)) {
        jump(key);
      }
    }
  }

  /// Finds the order of magnitude of each key that starts at 0. Its slope there is that of one base
  /// unit, such as a picosecond, and is too small to follow.
  void find_scales() {
    for (const std::size_t key : m_keys) {
      if (m_best[key] == 0 && misfit_of(m_best) > 0) {
        jump(key);
      }
    }
  }

  void jump(std::size_t key) {
    const std::vector<KeyValues> jumps = jumps_of(m_problem, m_best, key);
    m_problem.residuals_of(jumps);  // Runs them side by side.
    for (const KeyValues& values : jumps) {
      consider(values);
    }
  }

  /// Restores the starting value of each key that fits no worse with it, since a key may drift
  /// along a plateau.
  void restore_drifted_keys() {
    for (const std::size_t key : m_keys) {
      KeyValues restored = m_best;
      restored[key] = m_problem.start[key];
      if (misfit_of(restored) <= misfit_of(m_best)) {
        m_best = restored;
      }
    }
  }

  const FitProblem& m_problem;
  KeyValues m_best;
  KeyList m_keys;
};

}  // namespace

KeyValues fit_keys(const FitProblem& problem) {
  return Fitter(problem).run();
}

}  // namespace tilesim::study
