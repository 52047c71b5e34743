#include "models/program/memory/liveness.hpp"

#include <map>
#include <set>
#include <span>
#include <utility>

namespace tilesim {
namespace {

class LivenessWalk {
 public:
  explicit LivenessWalk(const Program& program)
      : m_program(program), m_lives(program.storages.size()), m_bodies(program.functions.size()) {}

  Liveness run(MemorySharing sharing) && {
    const bool is_shared = sharing == MemorySharing::Shared;
    for (std::size_t i = 0; i < m_lives.size(); ++i) {
      if ((m_program.storages[i].is_preloaded && is_shared) || m_program.storages[i].is_carried) {
        m_lives[i].include(0);
      }
    }
    walk(m_program.main, nullptr);
    const Count end = m_moment + 1;
    for (std::size_t i = 0; i < m_lives.size(); ++i) {
      if ((m_program.storages[i].is_kept && is_shared) || m_program.storages[i].is_carried) {
        m_lives[i].include(end);
      }
    }
    if (!is_shared) {
      extend_over_own_ops();
    }
    extend_for_later_calls();
    extend_over_loops();
    const std::vector<Lifetime> true_lives = m_lives;
    extend_back_to_bodies();
    std::map<StorageId, StorageId> lies_in = share_extended(true_lives);
    m_statements.resize(end + 1);
    return {std::move(m_lives), {0, end}, std::move(m_statements), std::move(lies_in)};
  }

 private:
  using Used = std::set<StorageId>;

  struct Body {
    Lifetime moments;
    Used used;
  };

  struct LaterCall {
    Count moment;
    FunctionId function;
  };

  /// `used` collects the storages for an enclosing function, if there is one.
  void walk(const Sequence& sequence, Used* used) {
    for (const Node& node : sequence) {
      if (const auto* statement = std::get_if<StatementId>(&node.content)) {
        walk_statement(m_program[*statement], used);
        m_statements.resize(m_moment);
        m_statements.emplace_back(*statement);
      } else if (const auto* call = std::get_if<Call>(&node.content)) {
        walk_call(call->function, used);
      } else if (const auto* guarded = std::get_if<Guarded>(&node.content)) {
        walk(guarded->body, used);
      } else {
        const Count first = m_moment + 1;
        walk(std::get<Repeat>(node.content).body, used);
        m_loops.push_back({first, m_moment});
      }
    }
  }

  void walk_statement(const Statement& statement, Used* used) {
    ++m_moment;
    for (const StorageId storage : m_program.storages_of(statement)) {
      m_lives[index(storage)].include(m_moment);
      if (used != nullptr) {
        used->insert(storage);
      }
    }
  }

  void walk_call(FunctionId function, Used* used) {
    Body& body = m_bodies[index(function)];
    if (body.moments.is_used()) {
      m_later_calls.push_back({++m_moment, function});
    } else {
      const Count first = m_moment + 1;
      walk(m_program[function], &body.used);
      body.moments = {first, m_moment};
    }
    if (used != nullptr) {
      used->insert(body.used.begin(), body.used.end());
    }
  }

  /// Even in isolation, an op starts with all its operands in memory and ends with its whole
  /// result, although it may work through them in rounds.
  void extend_over_own_ops() {
    std::map<OwnerId, Lifetime> ops;
    for (Count moment = 0; moment < std::ssize(m_statements); ++moment) {
      if (const std::optional<StatementId> statement = m_statements[moment]) {
        ops[m_program[*statement].owner].include(moment);
      }
    }
    const auto op_at = [&](Count moment) { return ops.at(m_program[*m_statements[moment]].owner); };
    for (std::size_t i = 0; i < m_lives.size(); ++i) {
      const Storage& storage = m_program.storages[i];
      Lifetime& life = m_lives[i];
      if (!life.is_used() || storage.is_carried) {
        continue;
      }
      if (storage.is_preloaded) {
        life.include(op_at(life.first).first);
      }
      if (storage.is_kept) {
        life.include(op_at(life.last).last);
      }
    }
  }

  /// Keeps a function's arguments and results live until its later calls. Its own temporaries are
  /// not extended.
  void extend_for_later_calls() {
    for (const LaterCall& call : m_later_calls) {
      const Body& body = m_bodies[index(call.function)];
      for (const StorageId storage : body.used) {
        Lifetime& life = m_lives[index(storage)];
        if (life.first < body.moments.first || life.last > body.moments.last) {
          life.include(call.moment);
        }
      }
    }
  }

  /// Extends lifetimes to the ends of loops. Inner loops come first, so that outer ones can extend
  /// them again.
  void extend_over_loops() {
    for (const Lifetime& loop : m_loops) {
      for (Lifetime& life : m_lives) {
        if (life.first < loop.first && loop.contains(life.last)) {
          life.last = loop.last;
        }
      }
    }
  }

  /// Extends a lifetime that spans a later call back to the function's body. The latest body comes
  /// first, since extending back to it may span a call of an earlier function.
  void extend_back_to_bodies() {
    std::map<Count, std::vector<Count>, std::greater<>> calls_by_body_start;
    for (const LaterCall& call : m_later_calls) {
      calls_by_body_start[m_bodies[index(call.function)].moments.first].push_back(call.moment);
    }
    for (Lifetime& life : m_lives) {
      for (auto body = calls_by_body_start.upper_bound(life.first);
           body != calls_by_body_start.end(); ++body) {
        const std::vector<Count>& calls = body->second;
        if (const auto call = std::ranges::lower_bound(calls, life.first);
            call != calls.end() && life.contains(*call)) {
          life.include(body->first);
        }
      }
    }
  }

  /// The storages whose lifetimes were extended back, in their true order. Those of a function that
  /// is called more than once are left out.
  std::vector<StorageId> extended_storages(std::span<const Lifetime> true_lives) const {
    std::set<FunctionId> shared;
    for (const LaterCall& call : m_later_calls) {
      shared.insert(call.function);
    }
    Used in_bodies;
    for (const FunctionId function : shared) {
      const Used& used = m_bodies[index(function)].used;
      in_bodies.insert(used.begin(), used.end());
    }
    std::vector<StorageId> extended;
    for (Count i = 0; i < std::ssize(m_lives); ++i) {
      if (m_lives[i] != true_lives[i] && !in_bodies.contains(id_at<StorageId>(i))) {
        extended.push_back(id_at<StorageId>(i));
      }
    }
    std::ranges::stable_sort(extended, {},
                             [&](StorageId id) { return true_lives[index(id)].first; });
    return extended;
  }

  /// Lets each extended storage take over the memory of an earlier one that has the same variables
  /// and is dead.
  std::map<StorageId, StorageId> share_extended(std::span<const Lifetime> true_lives) {
    std::map<StorageId, StorageId> lies_in;
    std::map<const VariableTable*, std::vector<StorageId>> holders;
    for (const StorageId storage : extended_storages(true_lives)) {
      std::vector<StorageId>& alike = holders[m_program[storage].variables.get()];
      const auto dead = std::ranges::find_if(alike, [&](StorageId holder) {
        return m_lives[index(holder)].last < true_lives[index(storage)].first;
      });
      if (dead == alike.end()) {
        alike.push_back(storage);
        continue;
      }
      const Lifetime life = std::exchange(m_lives[index(storage)], {});
      m_lives[index(*dead)].include(life.first);
      m_lives[index(*dead)].include(life.last);
      lies_in.emplace(storage, *dead);
    }
    return lies_in;
  }

  const Program& m_program;
  std::vector<Lifetime> m_lives;
  std::vector<std::optional<StatementId>> m_statements;
  std::vector<Body> m_bodies;
  std::vector<Lifetime> m_loops;
  std::vector<LaterCall> m_later_calls;
  Count m_moment = 0;
};

}  // namespace

Liveness find_liveness(const Program& program, MemorySharing sharing) {
  return LivenessWalk(program).run(sharing);
}

}  // namespace tilesim
