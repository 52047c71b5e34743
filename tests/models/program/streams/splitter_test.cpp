#include "models/program/streams/splitter.hpp"

#include <thread>

#include <fmt/format.h>
#include <fmt/ranges.h>

#include "tests/support/testing.hpp"

namespace tilesim {
namespace {

/// Lends one-byte buffers of one array in turn, and writes down all that it hears.
class Ledger final : public Upstream {
 public:
  std::optional<HostBuffer> in(Count /*stream*/, bool prefetch) override {
    if (lent == supply || (prefetch && refuses_prefetch)) {
      heard.emplace_back("refused");
      return std::nullopt;
    }
    heard.push_back(fmt::format("{} {}", prefetch ? "prefetch" : "demand", lent));
    return HostBuffer(&m_bytes.at(lent++), 1);
  }
  void in_complete(Count /*stream*/) override {
    heard.push_back(fmt::format("complete {}", completed++));
  }
  std::optional<HostBuffer> out(Count stream) override { return in(stream, false); }
  void out_complete(Count stream) override { in_complete(stream); }

  /// -1 for nothing.
  Count number_of(std::optional<HostBuffer> loan) {
    return loan ? loan->data() - m_bytes.data() : -1;
  }
  std::string news() { return fmt::to_string(fmt::join(std::exchange(heard, {}), ", ")); }

  Count supply = 4000;
  bool refuses_prefetch = false;
  Count lent = 0;
  Count completed = 0;
  Strings heard;

 private:
  std::vector<std::byte> m_bytes = std::vector<std::byte>(4000);
};

/// One stream, with all its ports.
struct Split {
  Split(Count replicas, const HostStream& stream) : kind(stream), splitter(replicas) {
    splitter.attach(upstream);
    for (Count replica = 0; replica < (kind.is_broadcast ? 1 : replicas); ++replica) {
      ports.push_back(splitter.connect(0, kind, replica));
    }
  }
  Split(Count replicas, Count cap) : Split(replicas, {.cap = cap}) {}

  bool is_input() const { return kind.direction == Direction::In; }
  Count demand(Count replica) {
    return upstream.number_of(is_input() ? ports[replica].in(0, false) : ports[replica].out(0));
  }
  Count prefetch(Count replica) { return upstream.number_of(ports[replica].in(0, true)); }
  void complete(Count replica) const {
    is_input() ? ports[replica].in_complete(0) : ports[replica].out_complete(0);
  }

  HostStream kind;
  Ledger upstream;
  StreamSplitter splitter;
  std::vector<StreamSplitter::Port> ports;
};

/// Makes random calls, and holds the splitter to its invariants after each.
class RandomReplicas {
 public:
  explicit RandomReplicas(Dice& dice)
      : m_dice(dice),
        m_split(dice.between(1, 5), {dice.among({Direction::In, Direction::In, Direction::Out}),
                                     dice.one_in(5), dice.between(1, 8)}),
        m_ports(std::ssize(m_split.ports)),
        m_taken(m_ports),
        m_finished(m_ports) {}

  void call() {
    const Count replica = m_dice.between(0, m_ports - 1);
    m_split.upstream.refuses_prefetch = m_dice.one_in(2);
    if (m_dice.one_in(60)) {
      reset();
    } else if (m_dice.one_in(2) && m_finished[replica] < m_taken[replica]) {
      m_split.complete(replica);
      ++m_finished[replica];
    } else {
      request(replica, m_split.is_input() && m_dice.one_in(2));
    }
    check_counts();
  }

 private:
  void reset() {
    m_split.upstream.heard.clear();
    m_split.splitter.reset();
    CHECK(m_split.upstream.heard.empty());
    m_split.upstream.lent = m_split.upstream.completed = 0;
    m_taken = m_finished = Counts(m_ports);
  }

  void request(Count replica, bool prefetch) {
    const bool is_capped = m_taken[replica] == m_split.kind.cap;
    if (is_capped && !prefetch) {
      CHECK_THROWS(m_split.demand(replica));
      return;
    }
    const Count due = m_taken[replica] * m_ports + replica;
    const bool is_refused =
        prefetch && m_split.upstream.refuses_prefetch && m_split.upstream.lent <= due;
    m_split.upstream.heard.clear();
    const Count got = prefetch ? m_split.prefetch(replica) : m_split.demand(replica);
    CHECK(got == (is_capped || is_refused ? -1 : due));
    m_taken[replica] += got >= 0 ? 1 : 0;
    for (const std::string& call : m_split.upstream.heard) {
      CHECK((!call.starts_with("prefetch") || call == fmt::format("prefetch {}", due)));
    }
  }

  void check_counts() {
    Count fetched = 0;
    Count first_unfinished = m_split.kind.cap * m_ports;
    for (Count replica = 0; replica < m_ports; ++replica) {
      const auto tally = m_split.splitter.tally(0, m_split.kind.direction, replica);
      CHECK(tally.fetched == tally.queued + tally.held + tally.unreported + tally.reported);
      CHECK(tally.fetched <= m_split.kind.cap);
      CHECK(tally.held == m_taken[replica] - m_finished[replica]);
      fetched += tally.fetched;
      first_unfinished = std::min(first_unfinished, m_finished[replica] * m_ports + replica);
    }
    CHECK(m_split.upstream.lent == fetched);
    CHECK(m_split.upstream.completed == first_unfinished);
  }

  Dice& m_dice;
  Split m_split;
  Count m_ports;
  Counts m_taken;
  Counts m_finished;
};

}  // namespace

TEST_CASE("Three replicas ask out of turn, and the upstream sees one order", "[streams]") {
  Split split(3, 2);
  split.upstream.refuses_prefetch = true;
  CHECK(split.demand(2) == 2);
  CHECK(split.upstream.news() == "demand 0, demand 1, demand 2");
  split.complete(2);
  CHECK(split.demand(0) == 0);
  CHECK(split.upstream.news().empty());
  split.complete(0);
  CHECK(split.prefetch(2) == -1);
  CHECK(split.upstream.news() == "complete 0, demand 3, demand 4, refused");
  CHECK(split.demand(1) == 1);
  split.complete(1);
  CHECK(split.demand(2) == 5);
  CHECK(split.prefetch(2) == -1);
  CHECK(split.upstream.news() == "complete 1, complete 2, demand 5");
}

TEST_CASE("A prefetch makes demands for the replicas before it", "[streams]") {
  Split split(4, 1);
  CHECK(split.prefetch(3) == 3);
  CHECK(split.upstream.news() == "demand 0, demand 1, demand 2, prefetch 3");

  Split dry(2, 1);
  dry.upstream.supply = 0;
  CHECK_THROWS_WITH(dry.prefetch(1), Contains("refused"));
}

TEST_CASE("A completion waits for those before it", "[streams]") {
  Split split(2, 3);
  CHECK(split.demand(0) == 0);
  CHECK(split.demand(0) == 2);
  split.complete(0);
  split.complete(0);
  CHECK(split.upstream.completed == 1);
  CHECK(split.demand(1) == 1);
  split.complete(1);
  CHECK(split.upstream.completed == 3);
}

TEST_CASE("A prefetch past the cap gives nothing, but still serves the others", "[streams]") {
  Split split(2, 1);
  CHECK(split.demand(0) == 0);
  CHECK(split.prefetch(0) == -1);
  CHECK(split.splitter.tally(0, Direction::In, 1).queued == 1);
}

TEST_CASE("Only a buffer that is held can be completed", "[streams]") {
  Split split(1, 2);
  if (GENERATE(true, false)) {
    split.upstream.refuses_prefetch = true;
    split.prefetch(0);
  } else {
    split.demand(0);
    split.splitter.reset();
  }
  CHECK_THROWS(split.complete(0));
  CHECK(split.upstream.completed == 0);
}

TEST_CASE("A broadcast takes one buffer a step for all replicas", "[streams]") {
  Split split(4, {.is_broadcast = true, .cap = 3});
  for (Count step = 0; step < 3; ++step) {
    CHECK(split.demand(0) == step);
    split.complete(0);
  }
  CHECK(split.upstream.lent == 3);
  CHECK(split.upstream.completed == 3);
}

TEST_CASE("Streams and directions keep their own turns", "[streams]") {
  Split split(2, 2);
  std::vector<StreamSplitter::Port> others;
  for (const Count replica : {0, 1}) {
    split.splitter.connect(0, {.direction = Direction::Out, .cap = 2}, replica);
    others.push_back(split.splitter.connect(1, split.kind, replica));
  }
  CHECK(split.demand(0) == 0);
  CHECK(split.upstream.number_of(others[1].in(1, false)) == 2);
  CHECK(split.upstream.number_of(split.ports[0].out(0)) == 3);
  CHECK(split.demand(1) == 4);
}

TEST_CASE("A splitter that is wired wrongly says so", "[streams]") {
  StreamSplitter splitter(2);
  const StreamSplitter::Port port = splitter.connect(0, {.cap = 2}, 0);
  CHECK_THROWS_WITH(port.in(0, false), Contains("upstream"));
  Ledger upstream;
  splitter.attach(upstream);
  CHECK_THROWS_WITH(port.in(1, false), Contains("stream"));
  port.in(0, false);
  CHECK_THROWS_WITH(port.in(0, false), Contains("port"));
}

TEST_CASE("Random calls keep every invariant", "[streams]") {
  FOR_SEEDS(dice, 100);
  RandomReplicas replicas(dice);
  for (int call = 0; call < 100; ++call) {
    replicas.call();
  }
}

TEST_CASE("Replicas on threads of their own each get their share in order", "[streams][threads]") {
  constexpr Count replicas = 4;
  constexpr Count steps = 1000;
  Split split(replicas, steps);
  Counts wrong(replicas);
  std::vector<std::jthread> threads;
  threads.reserve(replicas);
  for (Count replica = 0; replica < replicas; ++replica) {
    threads.emplace_back([&, replica] {
      for (Count step = 0; step < steps; ++step) {
        wrong[replica] += split.demand(replica) == step * replicas + replica ? 0 : 1;
        split.complete(replica);
      }
    });
  }
  threads.clear();
  CHECK(wrong == Counts(replicas));
  CHECK(split.upstream.completed == replicas * steps);
}

}  // namespace tilesim
