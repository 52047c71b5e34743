#include <nlohmann/json.hpp>

#include "tests/support/command.hpp"
#include "tests/support/scratch.hpp"

namespace tilesim {
namespace {

const std::string convolutions = "Layer,H,W,R,S,C,F,Stride,\n";

Reply run_list(const std::string& text, const std::string& option = "--json") {
  const Scratch scratch;
  return command({"run", scratch.write("l.csv", text), "--set", "machine.tiles=8", option});
}

nlohmann::json report_of_list(const std::string& text) {
  const Reply reply = run_list(text);
  CAPTURE(reply.errors);
  REQUIRE(reply.code == 0);
  return nlohmann::json::parse(reply.out);
}

Count multiply_adds(const std::string& text) {
  return report_of_list(text)["flops"].get<Count>() / 2;
}

}  // namespace

TEST_CASE("A product reads the same however it was saved", "[input]") {
  const std::string text =
      GENERATE(as<std::string>{}, "Layer,M,N,K,\ng,8,16,32,\n",
               "\ufeffL, M, N, K\r\n,,,\r\n\r\ng, 8, 16, 32", "Layer\tM\tN\tK\ng\t8\t16\t32\n",
               "My model\nLayer;M;N;K\ng;8;16;32;1:1", "g,8,16,32",
               "Layer,M,N,K\nTitle,,,\ng,8.0,\u00a016,32,#dw");
  CAPTURE(text);
  CHECK(multiply_adds(text) == 8 * 16 * 32);
}

TEST_CASE("A convolution's output is rounded up, and may have a batch or be depthwise", "[input]") {
  CHECK(multiply_adds(convolutions + "c,24,23,7,7,3,4,2,,,110\n") == 10 * 9 * 49 * 3 * 4);
  CHECK(multiply_adds("L,H,W,R,S,C,F,Stride,Batch size\nc,5,5,3,3,2,4,1,3") == 3 * 9 * 9 * 2 * 4);
  CHECK_THAT(run_list(convolutions + "c_DP,5,5,3,3,8,1,1").out, Contains("channelwise"));
}

TEST_CASE("N:M keeps N weights in each M", "[input]") {
  CHECK(multiply_adds("L,M,N,K,Sparsity\ng,4,5,16,3:4,") == 4 * 5 * 12);
  CHECK(multiply_adds(convolutions + "c,3,3,2,2,4,8,1,02:04:00") == 4 * 8 * 8);
}

TEST_CASE("Each layer has the chip to itself", "[input]") {
  const std::string layer = "c,20,20,3,3,16,16,1\n";
  const auto one = report_of_list(convolutions + layer);
  const auto three = report_of_list(convolutions + layer + layer + layer);
  CHECK(three["memory"]["per_tile"] == one["memory"]["per_tile"]);
  CHECK(three["cycles"] == 3 * one["cycles"].get<Count>());
  CHECK(three["ops"][2]["name"] == "c (3)");
  CHECK(run_list(convolutions + layer + layer, "--check").code == 0);
}

TEST_CASE("A bad row is refused with its line", "[input]") {
  const auto [text, message] = GENERATE(table<std::string, std::string>(
      {{"L,M,N,K\ng,8,16,32\nh,8,16", "l.csv:3: h: K is missing"},
       {"L,M,N,K\ng,B,16,32", "l.csv:2: g: M"},
       {"L,M,N,K,Sparsity\ng,8,16,32,5:4", "l.csv:2: g: '5:4' is no sparsity"},
       {convolutions + "c,2,2,3,3,1,1,1", "l.csv:2: c: its filter is larger"},
       {convolutions + "c,9,9,3,3,1", "l.csv:2: c: filters is missing"},
       {convolutions, "lists no layer"}}));
  CHECK_THAT(run_list(text).errors, Contains(message));
}

TEST_CASE("Totals, remarks and spare columns are no layers", "[input]") {
  const std::string layers = "a,8,16,32 # first\nb,2,16,32\n";
  const std::string text = GENERATE_COPY(
      "L,M,N,K\n" + layers + "Total,10,32,64\n", "L,M,N,K,macs\n" + layers + "Sum,,,,5120\n,,,,,7",
      "# sizes, by, hand, here\nL,M,N,K\nEncoder,#one\n" + layers,
      std::string("L,M,N,K,a,b,c,d\na,8,16,32,1,2,3,4\nb,2,16,32,1,2,3,4\n"));
  CAPTURE(text);
  CHECK(multiply_adds(text) == 10 * 16 * 32);
}

TEST_CASE("A row of another kind or separator is refused", "[input]") {
  CHECK_THAT(run_list("L,M,N,K\na,8,16,32\nb,9,9,3,3,4,8,2").errors,
             Contains("l.csv:3") && Contains("convolution's sizes"));
  CHECK_THAT(run_list("L,M,N,K\na,8,16,32\nb;8;16;32").errors,
             Contains("l.csv:3") && Contains("separator"));
}

TEST_CASE("Sparsity may follow the batch", "[input]") {
  CHECK(multiply_adds("L,M,N,K,batch,sparsity\na,8,16,32,3,1:4") == 3 * 8 * 16 * 32 / 4);
}

TEST_CASE("A call runs every layer of a list", "[input]") {
  const Scratch scratch;
  scratch.write("l.csv", "L,M,N,K\na,8,16,32\nb,2,16,32");
  scratch.write("inner.yaml", "ops: [{name: m, op: call, file: l.csv}]");
  const std::string outer =
      scratch.write("w.yaml", "machine: {tiles: 8}\nops: [{name: n, op: call, file: inner.yaml}]");
  CHECK(nlohmann::json::parse(command({"run", outer, "--json"}).out)["flops"] == 2 * 10 * 16 * 32);
}

}  // namespace tilesim
