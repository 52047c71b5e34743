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

std::string notes_of_list(const std::string& text) {
  return report_of_list(text)["notes"].dump();
}

Count cycles_of_list(const std::string& text) {
  return report_of_list(text)["cycles"].get<Count>();
}

/// The workload that a list stands for, as YAML.
std::string translation(const std::string& text) {
  const Scratch scratch;
  const Reply reply = command({"convert", scratch.write("l.csv", text)});
  CAPTURE(reply.errors);
  REQUIRE(reply.code == 0);
  return reply.out.substr(reply.out.find("tensors:"));
}

}  // namespace

TEST_CASE("A product reads the same however it was saved", "[layer_lists]") {
  const std::string text =
      GENERATE(as<std::string>{}, "Layer,M,N,K,\ng,8,16,32,\n",
               "\ufeffL, M, N, K\r\n,,,\r\n\r\ng, 8, 16, 32", "Layer\tM\tN\tK\ng\t8\t16\t32\n",
               "My model\nLayer;M;N;K\ng;8;16;32;1:1", "g,8,16,32",
               "Layer,M,N,K\nTitle,,,\ng,8.0,\u00a016,32,#dw");
  CAPTURE(text);
  CHECK(multiply_adds(text) == 8 * 16 * 32);
}

TEST_CASE("A convolution's output is rounded up, and may have a batch or be depthwise",
          "[layer_lists]") {
  CHECK(multiply_adds(convolutions + "c,24,23,7,7,3,4,2,,,110\n") == 10 * 9 * 49 * 3 * 4);
  CHECK(multiply_adds("L,H,W,R,S,C,F,Stride,Batch size\nc,5,5,3,3,2,4,1,3") == 3 * 9 * 9 * 2 * 4);
  CHECK_THAT(run_list(convolutions + "c_DP,5,5,3,3,8,1,1").out, Contains("channelwise"));
}

TEST_CASE("N:M keeps N weights in each M", "[layer_lists]") {
  CHECK(multiply_adds("L,M,N,K,Sparsity\ng,4,5,16,3:4,") == 4 * 5 * 12);
  CHECK(multiply_adds(convolutions + "c,3,3,2,2,4,8,1,02:04:00") == 4 * 8 * 8);
}

TEST_CASE("Each layer has the chip to itself", "[layer_lists]") {
  const std::string layer = "c,20,20,3,3,16,16,1\n";
  const auto one = report_of_list(convolutions + layer);
  const auto three = report_of_list(convolutions + layer + layer + layer);
  CHECK(three["memory"]["per_tile"] == one["memory"]["per_tile"]);
  CHECK(three["cycles"] == 3 * one["cycles"].get<Count>());
  CHECK(three["ops"][2]["name"] == "c (3)");
  CHECK(run_list(convolutions + layer + layer, "--check").code == 0);
}

TEST_CASE("A bad row is refused with its line", "[layer_lists]") {
  const auto [text, message] = GENERATE(table<std::string, std::string>(
      {{"L,M,N,K\ng,8,16,32\nh,8,16", "l.csv:3: h: K is missing"},
       {"L,M,N,K\ng,B,16,32", "l.csv:2: g: M"},
       {"L,M,N,K,Sparsity\ng,8,16,32,5:4", "l.csv:2: g: '5:4' is no sparsity"},
       {convolutions + "c,2,2,3,3,1,1,1", "l.csv:2: c: its filter is larger"},
       {convolutions + "c,9,9,3,3,1", "l.csv:2: c: filters is missing"},
       {convolutions, "lists no layer"}}));
  CHECK_THAT(run_list(text).errors, Contains(message));
}

TEST_CASE("The header says which column is which", "[layer_lists]") {
  const std::string product = translation("Layer,M,N,K\ng,8,16,32");
  CHECK_THAT(product, Contains("[8, 32]") && Contains("[32, 16]"));
  CHECK(translation("Layer,M,K,N\ng,8,32,16") == product);
  CHECK(translation("k,n,m,NAME\n32,16,8,g") == product);
  CHECK(translation(",Layer,M (rows),K (inner),N (columns)\n0,g,8,32,16") == product);
  CHECK(translation("# Layer,M,K,N\ng,8,32,16") == product);

  const std::string convolution = translation("c,9,12,3,2,4,8,1");
  CHECK_THAT(convolution, Contains("[1, 4, 9, 12]") && Contains("[8, 4, 3, 2]"));
  CHECK(translation("Layer,IFMAP Width,IFMAP Height,Filter Width,Filter Height,Num Filter,"
                    "Channels,Strides\nc,12,9,2,3,8,4,1") == convolution);
  CHECK(translation("name,out_channels,in_channels,kernel_h,kernel_w,in_h,in_w\n"
                    "c,8,4,3,2,9,12") == convolution);
  CHECK(translation("Layer,IFMAP Width,IFMAP Width,Filter Height,Filter Width,Channels,"
                    "Num Filter,Strides\nc,9,12,3,2,4,8,1") == convolution);
}

TEST_CASE("Each table of a file goes by its own header", "[layer_lists]") {
  CHECK(translation("L,M,N,K\na,8,16,32\n\nL,M,K,N\nb,2,32,16") ==
        translation("a,8,16,32\nb,2,16,32"));
}

TEST_CASE("A list needs no names", "[layer_lists]") {
  CHECK(multiply_adds("M,N,K,Batch\n8,16,32,4") == 4 * 8 * 16 * 32);
  CHECK(multiply_adds("8,16,32\n2,16,32") == 10 * 16 * 32);
}

TEST_CASE("Groups, a batch and a second stride are used wherever they stand", "[layer_lists]") {
  const std::string sizes = "L,H,W,R,S,C,F,";
  CHECK(multiply_adds(sizes + "Stride,Groups\nc,6,6,3,3,8,16,1,4") == 4 * 4 * 9 * 2 * 16);
  CHECK(multiply_adds("L,M,N,K,batch,sparsity\na,8,16,32,3,1:4") == 3 * 8 * 16 * 8);
  CHECK(multiply_adds("L,M,N,K,Sparsity,Batch\na,8,16,32,1:4,3") == 3 * 8 * 16 * 8);
  const std::string strides =
      GENERATE("Stride Height,Stride Width", "Strides,Strides", "Strides,Stride (W)");
  CHECK(multiply_adds(sizes + strides + "\nc,9,33,3,3,4,8,1,2") == 7 * 16 * 9 * 4 * 8);
}

TEST_CASE("A convolution that is a product runs as that product", "[layer_lists]") {
  const auto [row, product] = GENERATE(table<std::string, std::string>({
      {"g,64,96,1,96,1,40,1", "g,64,40,96"},  // The window is as wide as the input,
      {"g,96,64,96,1,1,40,1", "g,64,40,96"},  // or as high,
      {"g,7,7,7,7,4,40,1", "g,1,40,196"},     // or both.
      {"g,8,6,1,1,32,40,1", "g,48,40,32"},    // It is one pixel.
      {"g,32,32,8,8,3,40,8", "g,16,40,192"},  // The windows are patches, side by side.
  }));
  CHECK(translation(convolutions + row) == translation(product));
  CHECK(cycles_of_list(convolutions + row) == cycles_of_list(product));
}

TEST_CASE("A window that spans the width slides down over channels", "[layer_lists]") {
  CHECK(translation(convolutions + "c,20,64,3,64,1,8,1") ==
        translation(convolutions + "c,20,1,3,1,64,8,1"));
}

TEST_CASE("Thousands may be separated, unless they could be a fraction", "[layer_lists]") {
  CHECK(multiply_adds("L,M,N,K\ng,\"1,024\",16,32") == 1024 * 16 * 32);
  CHECK(multiply_adds("L;M;N;K\ng;1 024;16,0;32") == 1024 * 16 * 32);
  CHECK_THAT(run_list("L;M;N;K\ng;1.000;16;32").errors, Contains("l.csv:2: '1.000' may have"));
  CHECK_THAT(run_list("L,M,N,K\ng,1,024,16,32").errors, Contains("l.csv:2: column 5 holds '32'"));
}

TEST_CASE("What is left out of a list is noted", "[layer_lists]") {
  const std::string layers = "a,8,16,32 # first\nb,2,16,32\n";
  const auto [text, note] = GENERATE_COPY(table<std::string, std::string>({
      {"L,M,N,K\n" + layers + "Total,10,32,64\n", "totals are left out: 4"},
      {"L,M,N,K,,macs\n" + layers + "Sum,,,,,5120\n", "scratch work: 'macs'"},
      {"L,M,N,K,,K\na,10,16,32,,4", "scratch work: 'K'"},
      {"L,M,Remarks,N,K\na,10,2nd try,16,32", "no sizes are left out: 'Remarks'"},
      {"# sizes, by, hand, here\nL,M,N,K\nEncoder,#one\n" + layers, "sizes are left out: 1, 3"},
      {"L,M,N,K\na,8,16,32\n#3 down,2,16,32", "run as layers: 3"},
  }));
  CAPTURE(text);
  CHECK(multiply_adds(text) == 10 * 16 * 32);
  CHECK_THAT(notes_of_list(text), Contains(note));
  CHECK(notes_of_list("L,M,N,K,\n" + layers) == "[]");
}

TEST_CASE("What looks like data and cannot be read is refused", "[layer_lists]") {
  const auto [text, message] = GENERATE(table<std::string, std::string>({
      {"L,M,N,K\na,8,16,32\nup,#REF!,#REF!,#REF!", "l.csv:3: up: M is '#REF!'"},
      {"up,#REF!,#REF!,#REF!\na,8,16,32", "l.csv:1: up: M is '#REF!'"},
      {"M,N,K\n8,16,32\n#N/A,#N/A,#N/A", "l.csv:3: line 3: M is '#N/A'"},
      {"L,M,N,K,Batch\na,8,16,32,#DIV/0!", "a: batch is '#DIV/0!'"},
      {"a,8,16\nb,8,16,32", "l.csv:1: a: K is missing"},
      {"L,M,N,K,Count\na,8,16,32,12", "l.csv:1: the column 'Count' is not known"},
      {"L,rows,inner,outer\na,8,16,32", "the column 'rows' is not known"},
      {"L,M,N\na,8,16", "no column for K"},
      {"L,M,N,K,M\na,8,16,32,8", "second column for M"},
      {"L,M,N,K\na,8,16,32\nb,9,9,3,3,4,8,2", "l.csv:3: column 5 holds '3'"},
      {"L,M,N,K\na,8,16,32\nb;8;16;32", "l.csv:3: its cells are not separated"},
      {"L,M,N,K\na,8,16,32\nb,8,16,32\nTotal,24,32,64", "l.csv:4: 'Total' is not the total"},
      {"L,H,W,R,S,C,F,Groups\nc,6,6,3,3,8,6,4", "4 groups do not divide"},
  }));
  CHECK_THAT(run_list(text).errors, Contains(message));
}

TEST_CASE("Names that look like other values are quoted in a translation", "[layer_lists]") {
  const std::string name = GENERATE("no", "010", "Y", "null", "~", "1e3", "true", "12:30", "0x1F");
  CHECK_THAT(translation("L,M,N,K\n" + name + ",8,16,32"),
             Contains("name: \"" + name + "\"") && Contains("weight: true"));
}

TEST_CASE("A call runs every layer of a list", "[layer_lists]") {
  const Scratch scratch;
  scratch.write("l.csv", "L,M,N,K\na,8,16,32\nb,2,16,32");
  scratch.write("inner.yaml", "ops: [{name: m, op: call, file: l.csv}]");
  const std::string outer =
      scratch.write("w.yaml", "machine: {tiles: 8}\nops: [{name: n, op: call, file: inner.yaml}]");
  CHECK(nlohmann::json::parse(command({"run", outer, "--json"}).out)["flops"] == 2 * 10 * 16 * 32);
}

TEST_CASE("S is the stride where there is no R", "[layer_lists]") {
  const std::string text = GENERATE("Layer,H,W,Cin,Cout,Kernel,S\na,17,17,4,8,3,2",
                                    "Layer,H,W,Cin,Cout,s,Filter size\na,17,17,4,8,2,3",
                                    "Layer,H,W,Cin,Cout,Kh,Kw,S\na,17,17,4,8,3,3,2");
  CHECK(translation(text) == translation(convolutions + "a,17,17,3,3,4,8,2"));
  CHECK_THAT(run_list("Layer,H,W,Cin,Cout,Kernel,S,Stride\na,17,17,4,8,3,2,1").errors,
             Contains("second column for stride"));
}

TEST_CASE("A dtype column gives each layer its type, unless --dtype overrules it",
          "[layer_lists]") {
  const std::string list = "L,M,N,K,Data type\na,8,16,32,FP32\nb,8,16,32,int8\nc,8,16,32,";
  CHECK_THAT(translation(list),
             Contains("dtype: float") && Contains("dtype: int8") && Contains("dtype: half"));
  CHECK(run_list(list, "--dtype=half").out ==
        run_list("L,M,N,K\na,8,16,32\nb,8,16,32\nc,8,16,32", "--dtype=half").out);
  CHECK_THAT(run_list("L,M,N,K,dtype\na,8,16,32,int4").errors,
             Contains("l.csv:2") && Contains("int4"));
}

TEST_CASE("A column that would change a layer is never left out", "[layer_lists]") {
  const auto [heading, cell] = GENERATE(table<std::string, std::string>({{"Padding", "same"},
                                                                         {"Type", "maxpool"},
                                                                         {"Op", "depthwise"},
                                                                         {"Density", "1/4"},
                                                                         {"Repeat", "x12"},
                                                                         {"Heads", "12 heads"},
                                                                         {"Blocks", "x12"}}));
  const Reply reply = run_list("Layer,H,W,R,S,C,K," + heading + "\na,16,16,3,3,4,8," + cell);
  CHECK(reply.code == 2);
  CHECK_THAT(reply.errors, Contains("l.csv:2") && Contains(heading) && Contains(cell));
}

TEST_CASE("Columns that agree with how a layer runs are left out", "[layer_lists]") {
  CHECK(translation("Layer,Type,H,W,R,S,C,K,Padding,Notes,,M,N,K\na,Conv2d,16,16,3,3,4,8,valid,x12,"
                    ",196,8,36") == translation(convolutions + "a,16,16,3,3,4,8,1"));
}

TEST_CASE("A known heading that stands only among the scratch work is refused", "[layer_lists]") {
  CHECK_THAT(run_list("Layer,H,W,R,S,C,K,,Stride\na,16,16,3,3,4,8,,2").errors,
             Contains("'Stride' stands after an empty column"));
  CHECK(run_list("L,M,N,K,,Batch\na,10,16,32,,4").code == 2);
}

TEST_CASE("A layer is no total just because its M is a sum", "[layer_lists]") {
  const std::string layers = "L,M,N,K\nq,8,16,32\nk,8,16,32\n";
  const std::string name = GENERATE("total_proj", "Total proj", "sum");
  CHECK(multiply_adds(layers + name + ",16,16,32") == 32 * 16 * 32);
  CHECK(multiply_adds(layers + "Sum:,16,32,64") == 16 * 16 * 32);
  CHECK_THAT(run_list(layers + "Total,16,16,32").errors, Contains("is not the total"));
}

TEST_CASE("A multiplier in a heading is refused", "[layer_lists]") {
  const std::string heading = GENERATE("K (x1024)", "K [1000s]", "K (thousands)", "K (4x)");
  CHECK_THAT(run_list("L,M,N," + heading + "\na,8,16,32").errors, Contains("has a multiplier"));
}

}  // namespace tilesim
