#pragma once

#include <deque>

#include "models/compiler/compile.hpp"
#include "models/compiler/plan_cache.hpp"
#include "models/compiler/planners/exchange_price.hpp"
#include "models/compiler/storage.hpp"

namespace tilesim {

/// What the compiler has built so far: a program for each chip, and where each value lies. While it
/// only plans there are no programs, and tensors have no variables.
class Site {
 public:
  using Writer = std::function<void(Builder&)>;
  using Labeller = std::function<LabelId(Builder&)>;

  Site(const Workload& given_workload, const Machine& given_machine, bool lowers);

  const Workload& workload;
  const Graph& graph;
  const Machine& machine;
  const ExchangePrices prices;
  PlanCache cache;
  Storage storage;
  Compiled compiled;

  TileSet tiles_of(TileGroup group) const;
  /// The turns of the step loop in which an op of this lag works.
  Interval turns_of(Count lag) const { return {lag, lag + workload.run.steps}; }

  /// Later steps and variables belong to this unit.
  void charge_to(OwnerId owner, std::string name);
  /// Lets `writer` add steps that run on these tiles, in these turns.
  void write(Count chip, TileSet tiles, Interval turns, const Writer& writer);
  Tensor new_tensor(Count chip, const SharedLayout& layout, ElementType type,
                    const Labeller& labeller);

  /// Its layout is null if it has no place yet. That is so for an `auto` tensor before its first
  /// reader, and for a carried value, whose readers come before its writer.
  Tensor& operator[](ValueId id) { return m_tensors[index(id)]; }
  /// Gives a value a place if it has none: the layout, or else a linear one.
  const Tensor& settled(ValueId id, const SharedLayout& layout = nullptr);

  SharedLayout linear(ValueId id);
  /// For a part of a tensor that the user has mapped. Otherwise null.
  SharedLayout mapped(ValueId id);
  /// What the first reader of a value wants, if that does not depend on how anything lies.
  SharedLayout wished(ValueId id);

  /// After an op: forgets what nothing needs any more.
  void release_inputs(const Op& op);

  Compiled finish() &&;

 private:
  bool is_resident(const Value& value) const;
  Builder& builder_of(Count chip);

  std::deque<Builder> m_builders;
  OwnerId m_owner{};
  std::string m_owner_name;
  std::vector<Tensor> m_tensors;
  std::vector<std::optional<OpId>> m_first_readers;  ///< By value.
};

}  // namespace tilesim
