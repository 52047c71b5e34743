#include <set>

#include <nlohmann/json.hpp>
#include <valijson/adapters/nlohmann_json_adapter.hpp>
#include <valijson/schema_parser.hpp>
#include <valijson/validator.hpp>

#include "sim/input/formats/yaml.hpp"
#include "sim/input/graph/operations.hpp"
#include "sim/input/machine/keys.hpp"
#include "sim/input/ops/table.hpp"
#include "tests/support/command.hpp"
#include "tests/support/scratch.hpp"

namespace tilesim {
namespace {

using nlohmann::json;

/// With the types that an editor sees.
json json_of(const Setting& setting) {
  if (setting.kind == Setting::Kind::Scalar) {
    const json typed = json::parse(setting.text, nullptr, false);
    return typed.is_number() || typed.is_boolean() ? typed : json(setting.text);
  }
  json value = setting.kind == Setting::Kind::List ? json::array() : json::object();
  for (const Setting& child : setting.children) {
    value.is_array() ? value.push_back(json_of(child)) : void(value[child.key] = json_of(child));
  }
  return setting.kind == Setting::Kind::Null ? json() : value;
}

json schema_of(const std::string& kind) {
  return json::parse(read_file(project_file("schemas/" + kind + ".schema.json")));
}

class Schema {
 public:
  explicit Schema(const std::string& kind) {
    const json document = schema_of(kind);
    valijson::SchemaParser().populateSchema(Adapter(document), m_schema);
  }

  bool accepts(const std::string& yaml) const {
    const json document = json_of(parse_yaml(yaml, {}));
    return valijson::Validator().validate(m_schema, Adapter(document), nullptr);
  }

 private:
  using Adapter = valijson::adapters::NlohmannJsonAdapter;
  valijson::Schema m_schema;
};

std::set<std::string> keys_allowed_for(std::string_view op) {
  const json definitions = schema_of("workload")["definitions"];
  std::set<std::string> keys = definitions["key_of_any_op"]["enum"];
  for (const json& rule : definitions["op"]["allOf"]) {
    const json& ops = rule["if"]["properties"]["op"]["enum"];
    if (std::ranges::count(ops, json(op)) > 0) {
      keys.merge(
          rule.value("/then/propertyNames/anyOf/1/enum"_json_pointer, std::set<std::string>()));
    }
  }
  return keys;
}

}  // namespace

TEST_CASE("Every shipped file suits its schema", "[whole]") {
  const Schema machine("machine");
  const Schema workload("workload");
  const Schema study("study");
  for (const std::string folder : {"configs", "workloads"}) {
    for (const auto& entry : std::filesystem::recursive_directory_iterator(project_file(folder))) {
      if (entry.path().extension() == ".yaml") {
        CAPTURE(entry.path());
        const bool has_ops = read_yaml(entry.path(), {}).find("ops") != nullptr;
        const Schema& kind = has_ops ? workload : study;
        CHECK((folder == "configs" ? machine : kind).accepts(read_file(entry.path())));
      }
    }
  }
  CHECK(machine.accepts(command({"machines", "gc200"}).out));
  CHECK(workload.accepts(command({"convert", project_file("workloads/bert_products.csv")}).out));
}

TEST_CASE("The schemas refuse slips", "[whole]") {
  const Schema machine("machine");
  CHECK_FALSE(machine.accepts("tile: {memroy: 1 MiB}"));
  CHECK_FALSE(machine.accepts("host: {bandwidth: 10}"));
  CHECK_FALSE(machine.accepts("clock: 1 GB"));
  CHECK_FALSE(machine.accepts("tiles: 0"));
  CHECK(machine.accepts("{chips: null, clock: null}"));
  const Schema workload("workload");
  CHECK(workload.accepts("ops: [{name: y, op: reduce, inputs: [x], dims: [$axis]}]"));
  CHECK_FALSE(workload.accepts("ops: [{name: y, op: reduce, inputs: [x], dims: [axis]}]"));
  CHECK_FALSE(workload.accepts("ops: [{name: y, op: reduce, inputs: [x]}]"));
  CHECK_FALSE(workload.accepts("ops: [{name: y, op: reduce, dims: [0]}]"));
  CHECK_FALSE(workload.accepts("ops: [{name: y, op: matmul, inputs: [x, x], partials: int}]"));
  CHECK_FALSE(workload.accepts("ops: []"));
  CHECK_FALSE(workload.accepts("ops: [{name: y, op: matmul, inputs: [x, x], dims: [0]}]"));
  CHECK_FALSE(workload.accepts("ops: [{name: y, op: matmull, inputs: [x, x]}]"));
  CHECK_FALSE(
      workload.accepts("{ops: [{name: y, op: relu, inputs: [x]}], tensors: {x: {shape: [0]}}}"));
  const Schema study("study");
  CHECK(study.accepts("sweep: {params.n: [1, 2], design: [{machine.tiles: 1}]}"));
  CHECK_FALSE(study.accepts("sweep: {n: [1, 2]}"));
  CHECK_FALSE(study.accepts("sweep: {design: [{tiles: 1}]}"));
}

TEST_CASE("The workload schema has the keys of each op", "[whole]") {
  const json properties = schema_of("workload")["definitions"]["op"]["properties"];
  const std::set<std::string> ops = properties["op"]["anyOf"][0]["enum"];
  CHECK(ops.size() == op_table().size() + 1);  // And `call`.
  for (const OpKind& kind : op_table()) {
    CAPTURE(kind.name);
    std::set<std::string> keys{"op"};
    for (const Words& words : {graph_keys(), kind.keys}) {
      for (const std::string_view key : words) {
        CHECK(properties.contains(*keys.emplace(key).first));
      }
    }
    CHECK(ops.contains(std::string(kind.name)));
    CHECK(keys_allowed_for(kind.name) == keys);
  }
}

}  // namespace tilesim
