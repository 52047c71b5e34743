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
    folder.recall(point);
    if (needs_running(folder, point)) {
      missing.push_back(point);
    }
  }
  log.points.insert(log.points.end(), round.begin(), round.end());
  log.reused += std::ssize(round) - std::ssize(missing);
  run_points(missing, folder, jobs, nullptr);
}

}  // namespace

Count default_budget(const Study& study) {
  constexpr Count fewest = 12;
  constexpr Count most = 200;
  return std::min(study.size(), std::clamp(ceil_div(study.size(), 3), fewest, most));
}

SearchLog run_search(const Study& study, StudyFolder& folder, const SearchOptions& options,
                     std::ostream* terminal) {
  folder.retire_strays();
  Proposer proposer(
      search_space_of(study), [&](Count point) { return preview_point(study, point); },
      options.seed);
  report::ProgressBar progress(terminal, std::min(options.budget, study.size()));
  const Processes holds_signals;  // Ctrl-C between two rounds then interrupts the second.
  SearchLog log;
  while (std::ssize(log.points) < options.budget) {
    progress.show(std::ssize(log.points));
    std::vector<Count> round = proposer.next_round();
    if (round.empty()) {
      log.ending = SearchEnding::NoPointLeft;
      break;
    }
    round.resize(std::min(std::ssize(round), options.budget - std::ssize(log.points)));
    try {
      run_round(round, folder, options.jobs, log);
    } catch (const Interruption&) {
      log.ending = SearchEnding::Interrupted;
      break;
    }
    for (const Count point : round) {
      const bool has_result = visit_finished(study, folder, point, [&](const FinishedPoint& done) {
        proposer.observe(observe_point(study, done));
      });
      if (!has_result) {
        throw InputError("its files changed while it ran", "run it again");
      }
    }
  }
  return log;
}

}  // namespace tilesim::study
