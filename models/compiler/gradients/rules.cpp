#include "models/compiler/gradients/rules.hpp"

#include <map>
#include <typeindex>

#include <fmt/core.h>

namespace tilesim::compiler {

void add_gradients(GradientContext& context) {
  static const std::map<std::type_index, GradientRule*> rules{};
  const Operation& operation = context.operation();
  const auto rule = rules.find(typeid(operation));
  if (rule == rules.end()) {
    throw InputError(fmt::format("{} has no gradient", operation.name()),
                     "freeze the weights before it, or keep it off the way to the loss");
  }
  rule->second(context);
}

}  // namespace tilesim::compiler
