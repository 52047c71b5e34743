#pragma once

#include <string>
#include <vector>

#include "sim/input/settings/field.hpp"

namespace tilesim::input {

/// Whether a document is a Hugging Face `config.json`, and no workload.
bool is_model_config(const Setting& document);

struct LanguageModel {
  Setting workload;
  std::vector<std::string> notes;  ///< Where it departs from the config.
};

/// The shipped language model, with the config's sizes and blocks as the defaults of its params.
LanguageModel language_model(const Setting& config);

}  // namespace tilesim::input
