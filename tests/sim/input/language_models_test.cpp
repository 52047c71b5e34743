#include "sim/input/language_models.hpp"

#include <filesystem>

#include <fmt/format.h>
#include <nlohmann/json.hpp>

#include "sim/input/workload_files.hpp"
#include "tests/support/command.hpp"
#include "tests/support/jobs.hpp"
#include "tests/support/scratch.hpp"

namespace tilesim {
namespace {

constexpr const char* small_sizes =
    R"("hidden_size": 32, "intermediate_size": 48, "num_hidden_layers": 2,
  "num_attention_heads": 4, "num_key_value_heads": 2, "vocab_size": 50, "torch_dtype": "float32")";

std::string config_of(const std::string& type) {
  if (type == "gpt2") {
    return R"({"model_type": "gpt2", "n_embd": 32, "n_head": 4, "n_layer": 2, "n_inner": null, "vocab_size": 50})";
  }
  return fmt::format(
      R"({{"model_type": "{}", {}, "num_local_experts": 4, "num_experts_per_tok": 2}})", type,
      small_sizes);
}

Reply run_config(const std::string& config, const Strings& settings,
                 const std::string& flag = "--json") {
  const Scratch scratch;
  Strings arguments{"run", scratch.write("config.json", config), flag, "--set=machine.tiles=16",
                    "--set=params.context=8"};
  for (const std::string& setting : settings) {
    arguments.push_back("--set=" + setting);
  }
  return command(arguments);
}

nlohmann::json report_of(const std::string& type, const Strings& settings) {
  const Reply reply = run_config(config_of(type), settings);
  CAPTURE(reply.errors);
  REQUIRE(reply.code == 0);
  return nlohmann::json::parse(reply.out);
}

}  // namespace

TEST_CASE("Each architecture decodes rightly, alone and tensor-parallel", "[input]") {
  const std::string type = GENERATE("llama", "mistral", "mixtral", "qwen2", "qwen3", "gpt2");
  const std::string shards = GENERATE("1", "3");
  const Reply reply =
      run_config(config_of(type),
                 {"run.steps=3", "params.batch=2", "params.tensor_parallel=" + shards}, "--check");
  CAPTURE(type, shards, reply.out, reply.errors);
  CHECK(reply.code == 0);
  CHECK_THAT(reply.out, Contains("correct for"));
}

TEST_CASE("A pipeline decodes rightly, alone and tensor-parallel", "[input]") {
  const std::string type = GENERATE("llama", "gpt2");
  const auto [shards, location] =
      GENERATE(table<std::string, std::string>({{"1", "chip"}, {"2", "chip"}, {"2", "remote"}}));
  const Reply reply = run_config(config_of(type),
                                 {"run.steps=7", "run.place=stages", "run.chips_per_replica=3",
                                  "params.tensor_parallel=" + shards, "params.cache=" + location,
                                  "params.weights=" + location},
                                 "--check");
  CAPTURE(type, shards, location, reply.out, reply.errors);
  CHECK(reply.code == 0);
  CHECK_THAT(reply.out, Contains("correct for") && Contains("over 3 stages"));
}

TEST_CASE("A prompt goes in by chunks, with the weights and the cache in remote memory",
          "[input]") {
  const Reply reply = run_config(config_of("llama"),
                                 {"run.steps=2", "params.tokens=4", "params.tensor_parallel=2",
                                  "params.weights=remote", "params.cache=remote"},
                                 "--check");
  CAPTURE(reply.out, reply.errors);
  CHECK(reply.code == 0);
}

TEST_CASE("A remote cache is loaded and stored whole in each step", "[input]") {
  const nlohmann::json report = report_of("llama", {"run.steps=5", "params.cache=remote"});
  // Keys and values, of 2 layers, 2 heads, 8 positions and 8 floats.
  CHECK(report["traffic"]["remote_in"] == 5 * 2 * 2 * 2 * 8 * 8 * 4);
  CHECK(report["traffic"]["remote_out"] == report["traffic"]["remote_in"]);
}

TEST_CASE("A layer of Llama 2 7B over 16 chips moves its share of the bytes", "[input]") {
  const auto traffic_with = [](const std::string& layers) {
    const Reply reply =
        run_config(read_file(project_file("workloads/llama2_7b.json")),
                   {"machine.tiles=64", "params.vocabulary=16", "params.tensor_parallel=16",
                    "params.context=2048", "params.weights=remote", "params.cache=remote", layers});
    return nlohmann::json::parse(reply.out)["traffic"];
  };
  const nlohmann::json one = traffic_with("params.layers=1");
  const nlohmann::json two = traffic_with("params.layers=2");
  const auto on_each_chip = [&](const char* key) {
    return (two[key].get<Count>() - one[key].get<Count>()) / 16;
  };
  constexpr Count cache = 2 << 20;
  CHECK(on_each_chip("remote_in") == 25'296'896 + cache);
  CHECK(on_each_chip("remote_out") == cache);
  // There are two all-reduces, each of which sends 15 sixteenths of 8,192 bytes twice.
  CHECK(on_each_chip("link") == Count{2} * 2 * 15 * 512);
}

TEST_CASE("With remote weights, more layers keep no more activations", "[input]") {
  // Loads cut a layer into several functions, and the residual lives across their calls.
  const auto temporaries = [](const std::string& layers) {
    const Strings settings{"params.weights=remote", "params.tokens=8", "params.batch=8",
                           "params.layers=" + layers};
    CHECK(run_config(config_of("llama"), settings, "--check").code == 0);
    return report_of("llama", settings)["memory"]["categories"]["temporary"].get<double>();
  };
  CHECK(temporaries("24") == Approx(temporaries("12")).epsilon(0.1));
}

TEST_CASE("The report gives tokens a second, and the time to the first", "[input]") {
  const Strings three_groups{"params.batch=2", "params.tensor_parallel=2",
                             "params.data_parallel=3"};
  const nlohmann::json once = report_of("llama", three_groups);
  CHECK(once["tokens"]["per_step"] == 6);
  CHECK(once["tokens"]["seconds_to_first"] == once["seconds"]);
  const nlohmann::json many = report_of("llama", {"run.steps=1000"});
  const double seconds = many["seconds"];
  CHECK(many["tokens"]["per_second"].get<double>() == Approx(1000 / seconds).epsilon(0.001));
  CHECK(many["tokens"]["seconds_to_first"].get<double>() == Approx(seconds / 1000).epsilon(0.01));
}

TEST_CASE("A config converts to a workload that runs the same anywhere", "[input]") {
  const Scratch scratch;
  const std::string config = scratch.write("config.json", config_of("qwen2"));
  const std::string workload = scratch.write("model.yaml", converted(config, {}));
  CHECK(plan_job(load_file(workload)).estimated_cycles() ==
        plan_job(load_file(config)).estimated_cycles());
}

TEST_CASE("A copy of the model's folder is named from the current folder", "[input]") {
  const std::filesystem::path folder =
      std::filesystem::relative(project_file("workloads/language_model"));
  CHECK(report_of("llama", {"params.folder=" + folder.string()})["cycles"] ==
        report_of("llama", {})["cycles"]);
}

TEST_CASE("A model that does not fit is told which params to change", "[input]") {
  CHECK_THAT(run_config(config_of("llama"), {"params.vocabulary=1000000"}).errors,
             Contains("does not fit") && Contains("params.tensor_parallel"));
}

TEST_CASE("A config that cannot be served is refused by name", "[input]") {
  CHECK_THAT(run_config(config_of("mamba"), {}).errors,
             Contains("config.json:1") && Contains("'mamba'") && Contains("llama"));
  CHECK_THAT(run_config(config_of("qwen3_moe"), {}).errors,
             Contains("'qwen3_moe'") && !Contains("did you mean"));
  CHECK_THAT(run_config(R"({"model_type": "llama"})", {}).errors, Contains("hidden_size"));
  CHECK_THAT(run_config(config_of("llama").insert(1, R"("rope_theta": 0,)"), {}).errors,
             Contains("config.json:1: rope_theta: 0 is out of range; use 1 or more"));
  CHECK_THAT(command({"run", project_file("workloads")}).errors,
             Contains("it is a folder") && Contains("config.json"));
  CHECK_THAT(run_config(config_of("llama"), {"params.weights=host"}).errors,
             Contains("params.weights") && Contains("remote"));
  CHECK_THAT(run_config(config_of("llama"), {"run.steps=9"}, "--check").errors,
             Contains("all_keys") && Contains("is 8"));
}

}  // namespace tilesim
