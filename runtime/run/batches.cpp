#include "run/batches.hpp"

#include <algorithm>
#include <map>
#include <numeric>
#include <random>

namespace kpack {
namespace {

constexpr double unknown_seconds = 1;
constexpr double least_seconds = 0.001;
// Several pieces for each worker make up for bad estimates. But each piece starts a process, which
// takes a tenth of a second with a GPU's BLAS library, so a piece must be long enough to repay
// that.
constexpr double pieces_for_each_worker = 4;
constexpr double seconds_worth_a_start = 1;

struct Piece {
  Batch batch;
  double seconds = 0;

  void add(const Case* test, double its_seconds) {
    batch.cases.push_back(test);
    seconds += its_seconds;
  }
};

void put_in_order(std::vector<Piece>& pieces, const RunPolicy& policy, std::mt19937& random) {
  if (policy.shuffle_seed != 0) {
    std::shuffle(pieces.begin(), pieces.end(), random);
  } else if (policy.workers > 1) {
    // A suite that could not be listed goes first, since it may be long.
    std::stable_sort(pieces.begin(), pieces.end(), [](const Piece& left, const Piece& right) {
      return std::pair(left.batch.cases.empty(), left.seconds) >
             std::pair(right.batch.cases.empty(), right.seconds);
    });
  }
}

}  // namespace

std::vector<Batch> plan_batches(std::vector<Batch> suites, const RunPolicy& policy,
                                const Estimate& estimate) {
  const auto seconds_of = [&](const Batch& suite, const Case* test) {
    const auto known =
        policy.workers > 1 && estimate ? estimate(suite.suite, test->name) : std::nullopt;
    return std::max(known.value_or(unknown_seconds), least_seconds);
  };
  std::mt19937 random(policy.shuffle_seed);
  double total = 0;
  for (Batch& suite : suites) {
    if (policy.shuffle_seed != 0) std::shuffle(suite.cases.begin(), suite.cases.end(), random);
    for (const Case* test : suite.cases) total += seconds_of(suite, test);
  }
  const double share = total / static_cast<double>(policy.workers);
  const double piece_length =
      policy.workers == 1
          ? total
          : std::max(share / pieces_for_each_worker, std::min(share, seconds_worth_a_start));

  std::vector<Piece> pieces;
  for (const Batch& suite : suites) {
    pieces.push_back({{suite.suite}});
    std::map<std::string_view, std::size_t> piece_of_group;
    for (const Case* test : suite.cases) {
      const double seconds = seconds_of(suite, test);
      if (const auto piece = piece_of_group.find(test->group); piece != piece_of_group.end()) {
        pieces[piece->second].add(test, seconds);
        continue;
      }
      const bool full = policy.isolate || pieces.back().seconds + seconds / 2 > piece_length;
      if (full && !pieces.back().batch.cases.empty()) pieces.push_back({{suite.suite}});
      pieces.back().add(test, seconds);
      if (!test->group.empty() && !policy.isolate) piece_of_group[test->group] = pieces.size() - 1;
    }
  }
  put_in_order(pieces, policy, random);
  std::vector<Batch> batches;
  batches.reserve(pieces.size());
  for (Piece& piece : pieces) batches.push_back(std::move(piece.batch));
  return batches;
}

}  // namespace kpack
