#include "sim/input/workload_files.hpp"

#include <boost/algorithm/string/classification.hpp>

#include "sim/input/cache_length.hpp"
#include "sim/input/formats/files.hpp"
#include "sim/input/formats/yaml.hpp"
#include "sim/input/imports.hpp"
#include "sim/input/language_models.hpp"
#include "sim/input/notes.hpp"
#include "sim/input/settings/literal.hpp"

namespace tilesim::input {
namespace {

struct Imported {
  Setting document;
  std::vector<Override> overrides{};  ///< The overrides that are still to be applied.
  std::map<std::string, double> params{};
  /// Whether `run.dtype` clips a tensor's values.
  std::function<bool(const compiler::Source&)> clips{};
  std::vector<std::string> notes{};
};

bool is_under(const Override& change, const std::string& key) {
  return change.path == key || change.path.starts_with(key + ".");
}

bool asks_for_training(const Override& change) {
  return is_under(change, "train") && change.value.kind != Setting::Kind::Null;
}

/// Imports an ONNX model or a layer list. The overrides of `params` and `run` apply first, since
/// the translation depends on them.
Imported imported(const std::filesystem::path& path, const Origin& named_at,
                  std::span<const Override> overrides) {
  Setting early = Literal::map({{"params", Literal::map({})}}).at(Origin::of(path.string()));
  Imported result;
  for (const Override& change : overrides) {
    if (is_under(change, "params") || is_under(change, "run")) {
      apply_override(early, change.path, change.value);
    } else {
      result.overrides.push_back(change);
    }
  }
  const Field given(early, "");
  Imports imports(given.find("run"), std::ranges::any_of(overrides, asks_for_training));
  result.document = imports.document(path, named_at, *early.find("params"));
  imports.check_all_used();
  result.clips = std::bind_front(&Imports::clips, imports);
  result.notes = imports.notes();
  for (const Field& entry : given.entries_under("run")) {
    if (std::ranges::count(import_keys(), entry.key()) == 0) {
      apply_override(result.document, "run." + entry.key(), entry.setting());
    }
  }
  for (const Field& param : given.entries_under("params")) {
    result.params[param.key()] = param.number();
  }
  return result;
}

/// Imports a config.json. An override of `run.dtype` sets the model's param `dtype`.
Imported from_config(const Setting& config, std::span<const Override> overrides) {
  if (std::ranges::any_of(overrides, asks_for_training)) {
    refuse_to_train(config);
  }
  LanguageModel model = language_model(config);
  Imported result{.document = std::move(model.workload),
                  .overrides = {overrides.begin(), overrides.end()},
                  .notes = std::move(model.notes)};
  for (Override& change : result.overrides) {
    change.path = change.path == "run.dtype" ? "params.dtype" : change.path;
    if (is_under(change, "params")) {
      check_model_param(change.path.substr(change.path.find('.') + 1), {change.value, change.path});
    }
    if (change.path == "params.folder") {
      // A relative path would be taken from the model that the program carries.
      change.value.text = std::filesystem::absolute(change.value.text).string();
    }
  }
  return result;
}

Job load_document(Setting document, const std::optional<std::string>& machine,
                  std::span<const Override> overrides) {
  if (!is_model_config(document)) {
    return read_job(std::move(document), machine, overrides);
  }
  Imported model = from_config(document, overrides);
  Job job = read_job(std::move(model.document), machine, model.overrides);
  add_notes(job, model.notes);
  add_notes(job, position_table_notes(job));
  return job;
}

Imported to_convert(const std::filesystem::path& path, std::span<const Override> overrides) {
  if (is_model(path)) {
    return imported(path, {}, overrides);
  }
  if (has_extension(path, ".json")) {
    if (const Setting config = read_yaml(path, {}); is_model_config(config)) {
      return from_config(config, overrides);
    }
  }
  throw InputError("this is no model to convert", "give a .onnx or .csv file, or a config.json");
}

}  // namespace

Job load_file(const std::filesystem::path& path, const std::optional<std::string>& machine,
              std::span<const Override> overrides, const Origin& named_at) {
  if (!is_model(path)) {
    return load_document(read_yaml(path, named_at), machine, overrides);
  }
  Imported model = imported(path, named_at, overrides);
  Job job = read_job(std::move(model.document), machine, model.overrides);
  job.params = std::move(model.params);
  for (compiler::Source& source : job.workload.sources) {
    source.is_clipped = model.clips(source);
  }
  add_notes(job, model.notes);
  return job;
}

std::string converted(const std::filesystem::path& path, std::span<const Override> overrides) {
  Imported model = to_convert(path, overrides);
  for (const Override& change : model.overrides) {
    apply_override(model.document, change.path, change.value);
  }
  read_job(model.document, std::nullopt, {});  // Refuses now what would be refused later.
  std::string comments;
  for (std::string note : model.notes) {
    std::ranges::replace_if(note, boost::is_cntrl(), ' ');  // A line end would end the comment.
    comments += fmt::format("# {}\n", note);
  }
  return comments + to_yaml(model.document);
}

}  // namespace tilesim::input
