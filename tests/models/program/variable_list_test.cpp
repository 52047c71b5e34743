#include "models/program/variable_list.hpp"

#include "tests/support/testing.hpp"

namespace tilesim {

TEST_CASE("A list of variables, and a binding of it, agree with plain vectors", "[program]") {
  FOR_SEEDS(dice, 50);
  const auto random_variables = [&](Count storages, Count size) {
    std::vector<VariableId> variables;
    while (std::ssize(variables) < size) {
      const auto storage = id_at<StorageId>(dice.between(0, storages - 1));
      for (Count i = dice.between(0, 3); i < 8 && std::ssize(variables) < size; ++i) {
        variables.push_back(variable_in(storage, i));
      }
    }
    return variables;
  };
  const std::vector<std::vector<VariableId>> actual{random_variables(5, 8), random_variables(5, 8)};
  const Binding binding{{VariableList(actual[0]), VariableList(actual[1])}};
  const std::vector<VariableId> named = random_variables(2, 20);
  std::vector<VariableId> bound;
  for (const VariableId variable : named) {
    bound.push_back(actual[index(storage_of(variable))][position_in_storage(variable)]);
    CHECK(binding(variable) == bound.back());
  }
  CHECK(VariableList(named).expanded() == named);
  CHECK(VariableList(named).runs().size() <= 4);
  CHECK(binding(VariableList(named)).expanded() == bound);
}

}  // namespace tilesim
