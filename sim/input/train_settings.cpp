#include "sim/input/train_settings.hpp"

#include <cfloat>

#include <fmt/core.h>

#include "models/core/limits.hpp"
#include "models/core/wording.hpp"
#include "sim/input/ops/keys.hpp"
#include "sim/input/run_settings.hpp"

namespace tilesim::input {
namespace {

/// Sets `choice` to the enumerator that a key names, if the key is present.
template <class Choice>
void read_named(const Field& keys, std::string_view key, std::span<const std::string_view> names,
                Choice& choice) {
  if (const std::optional<Field> field = keys.find(key)) {
    choice = field->enumerator<Choice>(names);
  }
}

double read_decay_rate(const Field& field) {
  const double rate = field.number(0, 1);
  if (static_cast<float>(rate) == 1) {
    field.refuse("with a rate of 1 the past would never decay", "give a number below 1");
  }
  return rate;
}

std::array<double, 2> read_betas(const Field& field) {
  const std::vector<Field> items = field.items();
  if (items.size() != 2) {
    field.refuse("it needs two numbers", "write betas: [0.9, 0.999]");
  }
  return {read_decay_rate(items[0]), read_decay_rate(items[1])};
}

Count read_accumulation(const Field& field, Count steps) {
  const Count accumulation = field.integer(1, limits::accumulation);
  if (accumulation > most_steps / steps) {
    field.refuse(fmt::format("with {} steps it makes more than {} micro-batches",
                             with_commas(steps), with_commas(most_steps)),
                 "lower it, or run.steps");
  }
  return accumulation;
}

compiler::StateSettings read_optimiser_state(const Field& keys) {
  keys.allow_only({"location", "sharded", "m", "v"});
  compiler::StateSettings state{.is_sharded = read_flag(keys, "sharded")};
  if (const std::optional<Field> location = keys.find("location")) {
    state.is_remote = location->choice<bool>({{"chip", false}, {"remote", true}});
  }
  for (const auto& [key, type] : {std::pair("m", &state.m), std::pair("v", &state.v)}) {
    if (const std::optional<Field> field = keys.find(key)) {
      *type =
          field->choice<ElementType>({{"float", ElementType::Float}, {"half", ElementType::Half}});
    }
  }
  return state;
}

}  // namespace

compiler::TrainSettings read_train_settings(const Field& train, Count steps) {
  train.allow_only({"loss", "optimizer", "learning_rate", "weight_decay", "momentum", "betas",
                    "epsilon", "accumulation", "recompute", "pipeline", "state"});
  compiler::TrainSettings settings{.origin = train.origin()};
  read_named(train, "optimizer", compiler::optimiser_names, settings.optimiser);
  read_named(train, "recompute", compiler::recompute_names, settings.recompute);
  read_named(train, "pipeline", compiler::pipeline_schedule_names, settings.pipeline);
  const auto read_number = [&](const char* key, double& number) {
    if (const std::optional<Field> field = train.find(key)) {
      number = field->number(0, FLT_MAX);
    }
  };
  read_number("learning_rate", settings.learning_rate);
  read_number("weight_decay", settings.weight_decay);
  read_number("epsilon", settings.epsilon);
  if (const std::optional<Field> momentum = train.find("momentum")) {
    settings.momentum = momentum->number(0, 1);
  }
  if (const std::optional<Field> betas = train.find("betas")) {
    settings.betas = read_betas(*betas);
  }
  if (const std::optional<Field> accumulation = train.find("accumulation")) {
    settings.accumulation = read_accumulation(*accumulation, steps);
  }
  if (const std::optional<Field> state = train.find("state")) {
    settings.state = read_optimiser_state(*state);
    settings.is_v_stated = state->find("v").has_value();
  }
  return settings;
}

}  // namespace tilesim::input
