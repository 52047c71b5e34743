#include <tilesim/tilesim.hpp>

#include "sim/input/formats/yaml.hpp"
#include "sim/input/workload_files.hpp"
#include "sim/report/report.hpp"
#include "sim/run/run.hpp"

namespace tilesim {
namespace {

Job public_job(input::Job job) {
  return {std::move(job.machine), std::make_shared<compiler::Workload>(std::move(job.workload))};
}

input::Job full_job(const Job& job) {
  return {job.machine, *job.workload};
}

}  // namespace

Job load_file(const std::filesystem::path& path, const std::optional<std::string>& machine,
              std::span<const Override> overrides) {
  return public_job(input::load_file(path, machine, overrides));
}

Job load_job(Setting document, const std::optional<std::string>& machine,
             std::span<const Override> overrides) {
  return public_job(input::read_job(std::move(document), machine, overrides));
}

Setting parse_yaml(const std::string& text, Origin origin) {
  return input::parse_yaml(text, std::move(origin));
}

Result::Result(run::Result&& full) : outputs(std::move(full.outputs)) {
  if (full.simulation) {
    simulation = {full.simulation->profile, {full.simulation->memory.fits}};
  }
  m_full = std::make_shared<run::Result>(std::move(full));
}

Cycles Result::estimated_cycles() const {
  return m_full->estimated_cycles();
}

Count Result::flops() const {
  return m_full->flops();
}

bool Result::check_passed() const {
  return m_full->check_passed();
}

Result plan_job(const Job& job) {
  return Result(run::plan_job(full_job(job)));
}

Result run_job(const Job& job, const RunOptions& options) {
  return Result(run::run_job(full_job(job), options));
}

std::string text_report(const Result& result, std::string_view title) {
  return report::text_report(result.full(), title);
}

std::string html_report(const Result& result, std::string_view title) {
  return report::html_report(result.full(), title);
}

std::string json_report(const Result& result) {
  return report::json_report(result.full());
}

std::string ops_csv(const Result& result) {
  return report::ops_csv(result.full());
}

std::string perfetto_trace(const Result& result) {
  return report::perfetto_trace(result.full());
}

}  // namespace tilesim
