#include "sim/study/outcome.hpp"

#include "sim/report/report.hpp"
#include "sim/run/run.hpp"

namespace tilesim::study {
namespace {

Outcome simulated(const input::Job& job) {
  try {
    const run::Result result = run::run_job(job);
    const run::MemoryResult& memory = result.simulation->memory;
    return {.status = memory.fits ? Status::Ok : Status::DoesNotFit,
            .reason = memory.fits ? ""
                                  : report::overflow_message(result) + "; " +
                                        report::overflow_cause(result),
            .params = job.params,
            .report = report::json_report(result)};
  } catch (const InputError& error) {
    return {.status = Status::NoPlan, .reason = error.what(), .params = job.params};
  }
}

}  // namespace

Outcome run_point(const Point& point) {
  try {
    return simulated(point.load());
  } catch (const InputError& error) {
    if (error.lacks_plan()) {
      return {Status::NoPlan, error.what()};
    }
    return {error.is_capacity_error() ? Status::DoesNotFit : Status::Error, error.what(), true};
  } catch (const std::bad_alloc&) {
    return {Status::Error, "this computer ran out of memory; try fewer --jobs"};
  } catch (const std::exception& error) {
    return {Status::Error, std::string("internal error: ") + error.what()};
  }
}

}  // namespace tilesim::study
