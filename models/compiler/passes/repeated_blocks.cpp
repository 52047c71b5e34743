#include "models/compiler/passes/repeated_blocks.hpp"

#include <algorithm>
#include <map>
#include <queue>
#include <set>

#include <boost/container_hash/hash.hpp>

namespace tilesim::compiler {
namespace {

class BlockFinder {
 public:
  BlockFinder(std::span<const BlockItem> items, const BlockGain& gain)
      : m_items(items), m_gain(gain), m_is_taken(items.size()) {
    for (Count position = 0; position < std::ssize(items); ++position) {
      if (const std::optional<Count> token = items[position].token) {
        m_positions[*token].push_back(position);
      }
    }
  }

  /// A lazy greedy search. A block's gain can only fall as others take its ops, so it is recomputed
  /// only when the block comes to the front of the queue.
  std::vector<RepeatedBlock> run() && {
    std::priority_queue<Candidate> queue({}, candidates());
    std::vector<RepeatedBlock> chosen;
    while (!queue.empty()) {
      Candidate best = queue.top();
      queue.pop();
      RepeatedBlock block = free_occurrences(best.start, best.length);
      const Count gain = gain_of(block);
      if (gain == best.gain) {
        take(block);
        chosen.push_back(std::move(block));
      } else if (gain > 0) {
        best.gain = gain;
        queue.push(best);
      }
    }
    return chosen;
  }

 private:
  struct Candidate {
    Count gain = 0;
    Count start = 0;
    Count length = 0;

    /// Among equal gains the earliest block wins, and then the longest.
    bool operator<(const Candidate& other) const {
      return std::tie(gain, other.start, length) < std::tie(other.gain, start, other.length);
    }
  };

  /// An input's link as it is compared, for an op `offset` places into a block. All links that lead
  /// out of the block are equal, since each makes the input a parameter.
  static BlockItem::Link within(const std::optional<BlockItem::Link>& link, Count offset) {
    constexpr BlockItem::Link parameter{-1, -1};
    return link && link->distance <= offset ? *link : parameter;
  }

  /// The number of ops that match from two starts on, up to `most`.
  Count match_length(Count first, Count second, Count most) const {
    most = std::min(most, std::ssize(m_items) - second);
    for (Count offset = 0; offset < most; ++offset) {
      const BlockItem& a = m_items[first + offset];
      const BlockItem& b = m_items[second + offset];
      const auto link = [offset](const auto& input) { return within(input, offset); };
      if (!a.token || a.token != b.token || (offset > 0 && a.changes_context) ||
          !std::ranges::equal(a.inputs, b.inputs, {}, link, link)) {
        return offset;
      }
    }
    return most;
  }

  std::size_t hash_of(Count start, Count length) const {
    std::size_t hash = 0;
    for (Count offset = 0; offset < length; ++offset) {
      const BlockItem& item = m_items[start + offset];
      boost::hash_combine(hash, *item.token);
      for (const auto& input : item.inputs) {
        boost::hash_combine(hash, within(input, offset).distance);
        boost::hash_combine(hash, within(input, offset).operand);
      }
    }
    return hash;
  }

  /// The blocks worth considering. They are found by matching each op against the next few with the
  /// same token.
  std::vector<Candidate> candidates() const {
    constexpr Count most_partners = 32;
    std::vector<Candidate> found;
    // For each distance between two stretches, the end of the last match.
    std::map<Count, Count> matched_until;
    std::set<std::size_t> seen;
    for (Count start = 0; start < std::ssize(m_items); ++start) {
      for (const Count partner : later_positions(start, most_partners)) {
        Count& until = matched_until[partner - start];
        if (start < until) {
          continue;
        }
        const Count length = match_length(start, partner, partner - start);
        until = start + length;
        if (length > 0 && seen.insert(hash_of(start, length)).second) {
          found.push_back({gain_of(free_occurrences(start, length)), start, length});
        }
      }
    }
    std::erase_if(found, [](const Candidate& candidate) { return candidate.gain <= 0; });
    return found;
  }

  std::span<const Count> later_positions(Count start, Count most) const {
    if (!m_items[start].token) {
      return {};
    }
    const std::vector<Count>& all = m_positions.at(*m_items[start].token);
    const std::span<const Count> later(std::ranges::upper_bound(all, start), all.end());
    return later.first(std::min(most, std::ssize(later)));
  }

  RepeatedBlock free_occurrences(Count model, Count length) const {
    RepeatedBlock block{length, {}};
    for (const Count start : m_positions.at(*m_items[model].token)) {
      const bool overlaps = !block.starts.empty() && start < block.starts.back() + length;
      if (!overlaps && !m_is_taken[start] && match_length(model, start, length) == length &&
          std::count(m_is_taken.begin() + start, m_is_taken.begin() + start + length, true) == 0) {
        block.starts.push_back(start);
      }
    }
    return block;
  }

  Count gain_of(const RepeatedBlock& block) const {
    return block.starts.size() > 1 ? m_gain(block) : 0;
  }

  void take(const RepeatedBlock& block) {
    for (const Count start : block.starts) {
      std::fill_n(m_is_taken.begin() + start, block.length, true);
    }
  }

  std::span<const BlockItem> m_items;
  const BlockGain& m_gain;
  std::map<Count, std::vector<Count>> m_positions;  ///< For each token, the positions of its ops.
  std::vector<bool> m_is_taken;
};

}  // namespace

std::vector<RepeatedBlock> find_repeated_blocks(std::span<const BlockItem> items,
                                                const BlockGain& gain) {
  return BlockFinder(items, gain).run();
}

}  // namespace tilesim::compiler
