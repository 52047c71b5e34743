#include "models/compiler/convoy.hpp"
#include "models/compiler/units.hpp"

namespace tilesim {
namespace {

/// Returns what the copy's chip has of its input: the input itself, or what came over the link.
Tensor bring_to_chip(Site& site, Convoy& convoy, const Op& op) {
  const Place from = site.graph[op.inputs.front()].place;
  const Value& result = site.graph[op.results.front()];
  const Tensor& source = site.settled(op.inputs.front());
  if (from.chip == result.place.chip) {
    return source;
  }
  // The same tiles receive it as sent it.
  const Tensor sent = convoy.packed(from, op.lag, source, Purpose::ExchangeBuffer);
  const Tensor received = result.is_carried ? convoy.new_pad(result.place.chip, sent.layout,
                                                             sent.type, Purpose::ExchangeBuffer)
                                            : site.settled(op.results.front(), sent.layout);
  convoy.add(from, op.lag, {Direction::Out, Medium::Link, sent, 0, {result.place.chip}});
  convoy.add(result.place, op.lag, {Direction::In, Medium::Link, received, 0, {from.chip}});
  return received;
}

void copy_to_result(Site& site, Convoy& convoy, const Op& op, const Tensor& brought) {
  const ValueId id = op.results.front();
  const Value& result = site.graph[id];
  const Place from = site.graph[op.inputs.front()].place;
  if (from.chip != result.place.chip && !result.is_carried) {
    return;
  }
  if (result.place.tiles == TileGroup::Io && !result.is_carried) {
    site[id] = convoy.new_pad(from.chip, site.linear(id), brought.type, Purpose::HostBuffer);
  }
  const TileSet tiles =
      from.tiles == result.place.tiles ? site.tiles_of(from.tiles) : site.machine.all_tiles();
  const Tensor& target = site[id].layout ? site[id] : site.settled(id, site.wished(id));
  convoy.copy(result.place.chip, tiles, op.lag, brought, target);
}

}  // namespace

void add_copies(Site& site, const Unit& unit) {
  Convoy convoy(site);
  std::vector<Tensor> brought;
  for (const OpId id : unit) {
    brought.push_back(bring_to_chip(site, convoy, site.graph[id]));
  }
  convoy.depart();
  for (std::size_t i = 0; i < unit.size(); ++i) {
    copy_to_result(site, convoy, site.graph[unit[i]], brought[i]);
  }
  for (std::size_t i = 0; i < unit.size(); ++i) {
    const Bytes bytes = brought[i].payload();
    site.compiled.tasks[index(unit[i])] = {.estimate = convoy.estimate(),
                                           .bytes = bytes,
                                           .share = {0, std::max<Count>(bytes.count(), 1)}};
    site.release_inputs(site.graph[unit[i]]);
  }
}

}  // namespace tilesim
