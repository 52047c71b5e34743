// What the commands say of a workload that trains.
#include <nlohmann/json.hpp>

#include "sim/report/report.hpp"
#include "sim/study/axes.hpp"
#include "tests/support/command.hpp"
#include "tests/support/dense_stack.hpp"

namespace tilesim {
namespace {

struct WithTrainingFile : DenseStack {
  std::string file = scratch.write("w.yaml", stack);

  Reply with(const std::string& verb, const Strings& settings, const Strings& options = {}) const {
    Strings words{verb, file};
    for (const std::string& setting : settings) {
      words.insert(words.end(), {"--set", setting});
    }
    words.insert(words.end(), options.begin(), options.end());
    return command(words);
  }

  /// Requires that the run overflows, and fits once the advice is followed. Returns that.
  std::string followed_advice(const Strings& settings) const {
    const Reply first = with("run", settings);
    const std::string lead = "it fits with ";
    REQUIRE(first.code == 3);
    REQUIRE_THAT(first.errors, Contains(lead));
    const std::string advice = first.errors.substr(first.errors.find(lead) + lead.size());
    std::istringstream words(advice);
    CHECK(with("run", settings, Strings(std::istream_iterator<std::string>(words), {})).code == 0);
    return advice;
  }
};

}  // namespace

TEST_CASE_METHOD(WithTrainingFile, "A training run reports how time and memory divide", "[cli]") {
  const Strings staged{"ops.b.stage=1"};
  CHECK_THAT(with("run", staged).out, Contains("bubbles") && Contains("optimiser state") &&
                                          Contains("8 micro-batches through 2 stages in 10 turns"));
  const auto report = nlohmann::json::parse(with("run", staged, {"--json"}).out);
  const nlohmann::json& training = report["training"];
  CHECK(training["stash_slots"] == nlohmann::json{3, 0});
  CHECK(training["chips"][1]["memory"]["weights"] == 2 * weight_bytes);
  CHECK(training["samples_per_second"].get<double>() ==
        Approx(64 * accumulation / report["seconds"].get<double>()));

  const auto plan = nlohmann::json::parse(with("plan", staged, {"--json"}).out);
  CHECK(plan["training"]["turns"] == 10);
  CHECK_FALSE(plan["training"].contains("cycles"));
  CHECK_THAT(with("ir", staged, {"--after", "add_stashes"}).out,
             Contains("slots=3 = stash(") && Contains("role=backward"));
}

TEST_CASE_METHOD(WithTrainingFile, "Training's figures can be compared and swept", "[cli]") {
  const std::string plain = scratch.write("a.json", with("run", {}, {"--json"}).out);
  const std::string recomputed =
      scratch.write("b.json", with("run", {"train.recompute=calls"}, {"--json"}).out);
  CHECK_THAT(command({"compare", plain, recomputed}).out,
             Contains("training.cycles.recomputation"));

  CHECK(is_study_key("train.accumulation"));
  const auto blank = nlohmann::json::parse(json_report(blank_result(job_of(stack))));
  for (const char* path : {"/cycles/bubbles", "/samples_per_second", "/chips/0/memory/stashes"}) {
    CHECK(blank["training"].contains(nlohmann::json::json_pointer(path)));
  }
}

TEST_CASE_METHOD(WithTrainingFile, "Too much optimiser state is sharded or sent away", "[cli]") {
  const std::string memory = "machine.tile.memory=200KiB";
  CHECK(followed_advice({memory}) == "--set train.state.location=remote\n");
  CHECK(followed_advice({memory, "run.replicas=4"}) == "--set train.state.sharded=true\n");
  CHECK_THAT(followed_advice({memory, "machine.remote.bandwidth=0 GB/s"}),
             Contains("train.state.m=half") && !Contains("remote"));
}

TEST_CASE_METHOD(WithTrainingFile, "Too many kept activations are recomputed", "[cli]") {
  CHECK(followed_advice({"train.optimizer=sgd", "ops.a.repeat=6", "tensors.x.shape.0=512",
                         "tensors.labels.shape.0=512"}) == "--set train.recompute=calls\n");
}

TEST_CASE_METHOD(WithTrainingFile, "Too many weights to train are spread over stages", "[cli]") {
  CHECK_THAT(
      followed_advice({"train.optimizer=sgd", "ops.a.repeat=14", "machine.tile.memory=250KiB"}),
      Contains("--set run.place=stages"));
}

TEST_CASE_METHOD(WithTrainingFile, "A plan that overflows names what can be changed", "[cli]") {
  const Reply reply = with("plan", {"machine.tile.memory=128KiB"});
  CHECK(reply.code == 3);
  CHECK_THAT(reply.errors, Contains("its optimiser state, with 512 KiB") &&
                               Contains("set train.state.location=remote") && !Contains("sharded"));
}

}  // namespace tilesim
