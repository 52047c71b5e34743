#pragma once

#include <array>
#include <optional>

#include "models/core/element_type.hpp"
#include "sim/input/settings/literal.hpp"

namespace tilesim::input {

/// One spatial axis of a listed convolution. The input's size includes its padding.
struct ListedAxis {
  Count input = 1;
  Count filter = 1;
  Count stride = 1;
};

/// One row of a layer list. A product of [M, K] and [K, N] is held as the 1 x 1 convolution that
/// it equals: an input M high, with K channels and N filters.
struct ListedLayer {
  std::string name;
  Origin origin;
  std::array<ListedAxis, 2> axes{};
  Count channels = 1;
  Count filters = 1;  ///< The filters of all the groups together.
  Count groups = 1;
  Count batch = 1;
  std::optional<std::vector<Count>> keep{};  ///< N and M, if it keeps N weights in each M.
  std::optional<ElementType> type{};         ///< The element type, if its row states one.
};

/// The workload that runs each layer on its own. A given `type` overrules the layers' own.
Literal workload_of(std::span<const ListedLayer> layers, std::optional<ElementType> type);

}  // namespace tilesim::input
