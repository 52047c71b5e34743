#include "sim/study/search/search.hpp"

#include "sim/report/progress.hpp"
#include "sim/study/processes.hpp"
#include "sim/study/search/judging.hpp"
#include "sim/study/search/proposer.hpp"

namespace tilesim::study {
namespace {

void run_round(std::span<const Count> round, StudyFolder& folder, Count jobs, SearchLog& log) {
  std::vector<Count> missing;
  for (const Count point : round) {
    folder.restore_retired(point);
    if (needs_running(folder, point)) {
      missing.push_back(point);
    }
  }
  log.points.insert(log.points.end(), round.begin(), round.end());
  log.reused += std::ssize(round) - std::ssize(missing);
  run_points(missing, folder, jobs, nullptr);
}

void observe_round(std::span<const Count> round, const Study& study, StudyFolder& folder,
                   Proposer& proposer) {
  const auto observe = [&](const FinishedPoint& finished) {
    proposer.observe(observe_point(study, finished));
  };
  for (const Count point : round) {
    if (!visit_finished(study, folder, point, observe)) {
      throw InputError("its files changed while it ran", "run it again");
    }
  }
}

}  // namespace

Count default_budget(const Study& study) {
  constexpr Count fewest = 12;
  constexpr Count most = 200;
  return std::min(study.size(), std::clamp(ceil_div(study.size(), 3), fewest, most));
}

SearchLog run_search(const Study& study, StudyFolder& folder, const SearchOptions& options,
                     std::ostream* terminal) {
  folder.retire_outdated();
  const Processes signals;  // Holds back Ctrl-C between rounds too, so that results are written.
  const auto preview = [&](Count point) {
    signals.check_for_interruption();
    return preview_point(study, point);
  };
  Proposer proposer(search_space_of(study), preview, options.seed);
  report::ProgressBar progress(terminal, std::min(options.budget, study.size()));
  SearchLog log;
  try {
    while (std::ssize(log.points) < options.budget && log.ending != SearchEnding::NoPointLeft) {
      signals.check_for_interruption();
      progress.show(std::ssize(log.points));
      std::vector<Count> round = proposer.next_round();
      round.resize(std::min(std::ssize(round), options.budget - std::ssize(log.points)));
      run_round(round, folder, options.jobs, log);
      observe_round(round, study, folder, proposer);
      log.ending = round.empty() ? SearchEnding::NoPointLeft : SearchEnding::BudgetSpent;
    }
  } catch (const Interruption&) {
    log.ending = SearchEnding::Interrupted;
  }
  return log;
}

}  // namespace tilesim::study
