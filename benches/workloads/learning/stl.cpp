// The C++ standard library's containers, algorithms, strings and streams, and virtual calls.
#include <algorithm>
#include <deque>
#include <functional>
#include <list>
#include <map>
#include <memory>
#include <numeric>
#include <queue>
#include <set>
#include <sstream>
#include <string>
#include <unordered_map>
#include <vector>

#include "workload.h"

constexpr int ROUNDS = 5;

struct Expression {
  virtual ~Expression() = default;
  virtual uint32_t evaluate(uint32_t x) const = 0;
};

struct Leaf : Expression {
  uint32_t offset = next_random();
  uint32_t evaluate(uint32_t x) const override { return x + offset; }
};

static std::shared_ptr<Expression> grow(int depth);

template <typename Operation>
struct Binary : Expression {
  std::shared_ptr<Expression> left, right;
  explicit Binary(int depth) : left(grow(depth - 1)), right(grow(depth - 1)) {}
  uint32_t evaluate(uint32_t x) const override {
    return Operation()(left->evaluate(x), right->evaluate(x));
  }
};

static std::shared_ptr<Expression> grow(int depth) {
  switch (depth > 0 ? next_random() % 3 : 3) {
    case 0:
      return std::make_shared<Binary<std::plus<>>>(depth);
    case 1:
      return std::make_shared<Binary<std::multiplies<>>>(depth);
    case 2:
      return std::make_shared<Binary<std::bit_xor<>>>(depth);
    default:
      return std::make_shared<Leaf>();
  }
}

static uint32_t expressions() {
  uint32_t hash = 0;
  for (int i = 0; i < 30; i++) {
    std::function<uint32_t(uint32_t)> formula = [tree = grow(9)](uint32_t x) {
      return tree->evaluate(x);
    };
    for (uint32_t x = 0; x < 40; x++) {
      hash = mix(hash, formula(x));
    }
  }
  return hash;
}

static uint32_t words() {
  std::string text(80000, ' ');
  generate_text(text.data(), text.size());
  std::istringstream in(text);
  std::map<std::string, int> counts;
  std::unordered_map<std::string, std::vector<int>> positions;
  int index = 0;
  for (std::string word; in >> word;) {
    counts[word]++;
    positions[word.substr(0, 3) + "*"].push_back(index++);
  }
  std::ostringstream out;
  for (const auto &[word, count] : counts) {
    out << word << ' ' << count << ' ' << positions[word.substr(0, 3) + "*"].size() << '\n';
  }
  text = out.str();
  return checksum(text.data(), text.size());
}

static uint32_t algorithms() {
  std::vector<std::pair<uint32_t, double>> items;
  for (int i = 0; i < 40000; i++) {
    uint32_t key = next_random() % 5000;
    items.emplace_back(key, random_unit());
  }
  std::stable_sort(items.begin(), items.end(),
                   [](auto &a, auto &b) { return a.second < b.second; });
  std::sort(items.begin(), items.end());
  items.erase(
      std::unique(items.begin(), items.end(), [](auto &a, auto &b) { return a.first == b.first; }),
      items.end());
  std::vector<int> order(8);
  std::iota(order.begin(), order.end(), 0);
  uint32_t hash = items.size();
  while (std::next_permutation(order.begin(), order.end())) {
    hash = std::accumulate(order.begin(), order.end(), hash, mix);
  }
  return hash;
}

static uint32_t containers() {
  std::priority_queue<uint64_t> heap;
  std::set<int> members;
  std::deque<int> window;
  std::list<int> recent;
  std::unordered_map<int, std::list<int>::iterator> cache;
  uint32_t hash = 0;
  for (int i = 0; i < 40000; i++) {
    int key = next_random() % 4000;
    heap.push(uint64_t{next_random()} << 16);
    if (!members.insert(key).second) {
      members.erase(key);
    }
    window.push_back(key);
    if (auto hit = cache.find(key); hit != cache.end()) {
      recent.splice(recent.begin(), recent, hit->second);
    } else {
      cache[key] = recent.insert(recent.begin(), key);
    }
    if (recent.size() > 1000) {
      cache.erase(recent.back());
      recent.pop_back();
      hash = mix(hash, heap.top() + window.front() + members.size());
      heap.pop();
      window.pop_front();
    }
  }
  return hash;
}

int main() {
  uint32_t hash = 0;
  for (int round = 0; round < ROUNDS; round++) {
    for (auto kernel : {expressions, words, algorithms, containers}) {
      hash = mix(hash, kernel());
    }
  }
  printf("%08x\n", hash);
}
