#pragma once

#include <string>
#include <vector>

#include "sim/input/settings/field.hpp"

namespace tilesim::input {

/// Whether a document is a Hugging Face `config.json` rather than a workload.
bool is_model_config(const Setting& document);

struct LanguageModel {
  Setting workload;
  std::vector<std::string> notes;  ///< Notes on where the workload departs from the config.
};

/// Refuses a bad value for one of the model's params. The model's own files would refuse it too,
/// but less clearly.
void check_model_param(std::string_view name, const Field& value);

/// Throws the InputError for a config in a run that trains.
[[noreturn]] void refuse_to_train(const Setting& config);

/// The shipped language model, with the config's sizes and blocks as the defaults of its params.
LanguageModel language_model(const Setting& config);

}  // namespace tilesim::input
