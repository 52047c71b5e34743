#include "sim/input/language_models.hpp"

#include <cmath>
#include <map>
#include <ranges>

#include <fmt/format.h>

#include "sim/input/formats/files.hpp"
#include "sim/input/formats/yaml.hpp"
#include "sim/input/ops/keys.hpp"
#include "sim/input/overrides.hpp"
#include "sim/input/settings/literal.hpp"

namespace tilesim::input {
namespace {

using ModelParams = Literal::Entries;

constexpr Count largest_size = Count{1} << 24;

Count size_in(const Field& config, std::string_view key) {
  return config.require(key, "a config of this model_type has it").integer(1, largest_size);
}

Count size_in(const Field& config, std::string_view key, Count usual) {
  return config.find(key) ? size_in(config, key) : usual;
}

double number_in(const Field& config, std::string_view key, double usual) {
  const std::optional<Field> field = config.find(key);
  return field ? field->number(0, HUGE_VAL) : usual;
}

/// Newer configs keep it under `rope_parameters`.
double rotary_base_in(const Field& config) {
  constexpr double usual_base = 10'000;
  const std::optional<Field> base =
      config.find("rope_parameters").value_or(config).find("rope_theta");
  return base ? base->number(1, HUGE_VAL) : usual_base;
}

const char* activation_in(const Field& config, std::string_view key, const char* usual) {
  const std::optional<Field> name = config.find(key);
  return !name ? usual
               : name->choice<const char*>({{"silu", "silu"},
                                            {"swish", "silu"},
                                            {"relu", "relu"},
                                            {"gelu", "gelu"},
                                            {"gelu_new", "gelu"},
                                            {"gelu_fast", "gelu"},
                                            {"gelu_pytorch_tanh", "gelu"}});
}

const char* bias_block(bool has_bias) {
  return has_bias ? "bias" : "none";
}

const char* head_block(const Field& config, bool is_usually_tied) {
  return read_flag(config, "tie_word_embeddings", is_usually_tied) ? "tied_head" : "own_head";
}

ModelParams llama_params(const Field& config) {
  constexpr double usual_epsilon = 1e-6;
  const Count width = size_in(config, "hidden_size");
  const Count heads = size_in(config, "num_attention_heads");
  const Count kv_heads = size_in(config, "num_key_value_heads", heads);
  if (heads % kv_heads != 0) {
    config.require("num_key_value_heads", {})
        .refuse(fmt::format("it does not divide the {} heads", heads), "correct the config");
  }
  const Count head_size = size_in(config, "head_dim", width / heads);
  if (head_size == 0 || head_size % 2 != 0) {
    config.refuse(fmt::format("a head of {} features cannot be rotated in pairs", head_size),
                  "correct hidden_size or head_dim");
  }
  return {{"width", width},
          {"layers", size_in(config, "num_hidden_layers")},
          {"heads", heads},
          {"kv_heads", kv_heads},
          {"head_size", head_size},
          {"hidden", size_in(config, "intermediate_size")},
          {"vocabulary", size_in(config, "vocab_size")},
          {"epsilon", number_in(config, "rms_norm_eps", usual_epsilon)},
          {"rotary_base", rotary_base_in(config)},
          {"activation", activation_in(config, "hidden_act", "silu")},
          {"qkv_bias", bias_block(read_flag(config, "attention_bias"))},
          {"out_bias", bias_block(read_flag(config, "attention_bias"))},
          {"hidden_bias", bias_block(read_flag(config, "mlp_bias"))},
          {"head", head_block(config, false)}};
}

/// Appends `changes`, which override earlier entries of the same name.
ModelParams with(ModelParams params, const ModelParams& changes) {
  params.insert(params.end(), changes.begin(), changes.end());
  return params;
}

ModelParams mistral_params(const Field& config) {
  return with(llama_params(config), {{"window", size_in(config, "sliding_window", largest_size)}});
}

ModelParams mixtral_params(const Field& config) {
  const Count experts = size_in(config, "num_local_experts");
  const Count chosen = config.require("num_experts_per_tok", "a config of this model_type has it")
                           .integer(1, experts);
  return with(mistral_params(config),
              {{"feed_forward", "experts"}, {"experts", experts}, {"chosen_experts", chosen}});
}

ModelParams qwen2_params(const Field& config) {
  return with(llama_params(config), {{"qkv_bias", "bias"}});
}

ModelParams qwen3_params(const Field& config) {
  return with(llama_params(config), {{"head_norm", "rms_norm"}});
}

ModelParams gpt2_params(const Field& config) {
  constexpr double usual_epsilon = 1e-5;
  constexpr Count usual_widening = 4;
  const Count width = size_in(config, "n_embd");
  const Count heads = size_in(config, "n_head");
  if (width % heads != 0) {
    config.require("n_head", {})
        .refuse(fmt::format("it does not divide the width of {}", width), "correct the config");
  }
  return {{"width", width},
          {"layers", size_in(config, "n_layer")},
          {"heads", heads},
          {"kv_heads", heads},
          {"head_size", width / heads},
          {"hidden", size_in(config, "n_inner", usual_widening * width)},
          {"vocabulary", size_in(config, "vocab_size")},
          {"epsilon", number_in(config, "layer_norm_epsilon", usual_epsilon)},
          {"activation", activation_in(config, "activation_function", "gelu")},
          {"norm", "layer_norm"},
          {"positions", "learned_positions"},
          {"trained_positions", size_in(config, "n_positions", 1)},
          {"rotation", "no_rotation"},
          {"feed_forward", "plain"},
          {"qkv_bias", "bias"},
          {"out_bias", "bias"},
          {"hidden_bias", "bias"},
          {"head", head_block(config, true)}};
}

/// The params for the config's `model_type`. An unknown type gets no "did you mean", since a
/// similar name is a different model.
ModelParams params_of(const Field& config) {
  using Reader = ModelParams (*)(const Field&);
  const std::map<std::string, Reader> readers{
      {"llama", llama_params}, {"mistral", mistral_params}, {"mixtral", mixtral_params},
      {"qwen2", qwen2_params}, {"qwen3", qwen3_params},     {"gpt2", gpt2_params}};
  const Field type =
      config.require("model_type", "name the architecture, as in \"model_type\": \"llama\"");
  if (!readers.contains(type.text())) {
    type.refuse(
        fmt::format("the architecture '{}' is not known, only {}", type.text(),
                    fmt::join(std::views::keys(readers), ", ")),
        config.find("text_config")
            ? "to run its language model alone, save text_config as a file of its own"
            : "export the model to ONNX, or adapt the workload in workloads/language_model");
  }
  return readers.at(type.text())(config);
}

/// The config's element type, or half if it states none.
ElementType type_in(const Field& config) {
  const std::optional<Field> stated =
      config.find("torch_dtype") ? config.find("torch_dtype") : config.find("dtype");
  return stated && stated->text() != "auto" ? stated->element_type() : ElementType::Half;
}

/// The tiles have no arithmetic for bfloat16, so such a model is served in half.
void add_type(const Field& config, ModelParams& params, std::vector<std::string>& notes) {
  const ElementType type = type_in(config);
  params.emplace_back("dtype", type == ElementType::Float ? "float" : "half");
  if (!is_float_or_half(type)) {
    notes.push_back(
        fmt::format("the config's {} runs as half, unless params.dtype is set", name_of(type)));
  }
  if (config.find("quantization_config")) {
    notes.emplace_back(
        "the config's quantisation is left out, so the weights have their full size");
  }
}

}  // namespace

bool is_model_config(const Setting& document) {
  return document.kind == Setting::Kind::Map && document.find("ops") == nullptr &&
         (document.find("model_type") != nullptr || document.find("architectures") != nullptr);
}

void check_model_param(std::string_view name, const Field& value) {
  const Words counts{"batch",         "tokens", "context", "tensor_parallel",
                     "data_parallel", "heads",  "kv_heads"};
  if (value.setting().kind == Setting::Kind::Null ||
      value.setting().text.find('$') != std::string::npos) {
    return;
  }
  if (std::ranges::count(counts, name) > 0) {
    value.integer(1, largest_size);
  } else if (name == "weights" || name == "cache") {
    value.position_among({"chip", "remote"});
  } else if (name == "dtype" && !is_float_or_half(value.element_type()) &&
             value.element_type() != ElementType::Bfloat16) {
    value.refuse("a language model cannot run in this type", "use half, float or bfloat16");
  }
}

void refuse_to_train(const Setting& config) {
  throw InputError(config.origin,
                   "a config.json gives a model that serves from a cache, which cannot be trained",
                   "export the model to ONNX and train that, or leave train out");
}

LanguageModel language_model(const Setting& config) {
  const std::string folder = fmt::format("{}language_model", builtin_prefix);
  LanguageModel model{read_yaml(folder + "/model.yaml", config.origin), {}};
  ModelParams params = with(params_of({config, ""}), {{"folder", folder}});
  add_type({config, ""}, params, model.notes);
  if (read_flag({config, ""}, "use_sliding_window")) {
    model.notes.emplace_back("use_sliding_window is left out, so every layer keeps a whole cache");
  }
  for (const auto& [name, value] : params) {
    apply_override(model.workload, "params." + name, value.at(config.origin));
  }
  return model;
}

}  // namespace tilesim::input
