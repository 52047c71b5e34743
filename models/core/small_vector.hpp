#pragma once

#include <algorithm>
#include <array>
#include <compare>
#include <cstdint>
#include <initializer_list>
#include <iterator>
#include <memory>
#include <span>
#include <type_traits>
#include <utility>

namespace tilesim {

/// A vector of plain values that keeps up to `room` of them off the heap. Layouts and programs hold
/// millions of these. Boost's small_vector is 16 bytes larger and copies through a call to memmove,
/// whereas this one copies as a small struct does.
template <class Value, std::size_t room>
class SmallVector {
 public:
  using value_type = Value;
  using iterator = Value*;
  using const_iterator = const Value*;

  /// Not defaulted, since `{}` would then clear all the room, which is slow.
  SmallVector() {}
  explicit SmallVector(std::size_t size, const Value& value = {}) { resize(size, value); }
  SmallVector(std::initializer_list<Value> values) {
    reserve(values.size());
    std::ranges::copy(values, data());
    m_size = static_cast<std::uint32_t>(values.size());
  }

  SmallVector(const SmallVector& other) : m_size(other.m_size), m_capacity(other.m_capacity) {
    if (is_on_heap()) {
      m_storage.heap = other.copy_to_heap(m_capacity);
    } else if (!empty()) {
      m_storage = other.m_storage;
    }
  }
  SmallVector(SmallVector&& other) noexcept { take(other); }
  SmallVector& operator=(const SmallVector& other) { return *this = SmallVector(other); }
  SmallVector& operator=(SmallVector&& other) noexcept {
    if (this != &other) {
      free_heap();
      take(other);
    }
    return *this;
  }
  ~SmallVector() { free_heap(); }

  std::size_t size() const { return m_size; }
  bool empty() const { return m_size == 0; }

  Value* data() { return is_on_heap() ? m_storage.heap : m_storage.values.data(); }
  const Value* data() const { return is_on_heap() ? m_storage.heap : m_storage.values.data(); }
  Value* begin() { return data(); }
  const Value* begin() const { return data(); }
  Value* end() { return data() + m_size; }
  const Value* end() const { return data() + m_size; }

  auto rbegin() const { return std::reverse_iterator(end()); }
  auto rend() const { return std::reverse_iterator(begin()); }

  Value& operator[](std::size_t position) { return data()[position]; }
  const Value& operator[](std::size_t position) const { return data()[position]; }
  Value& front() { return *begin(); }
  const Value& front() const { return *begin(); }
  Value& back() { return *(end() - 1); }
  const Value& back() const { return *(end() - 1); }

  void reserve(std::size_t size) {
    if (size > m_capacity) [[unlikely]] {
      grow(std::max<std::size_t>(size, 2 * m_capacity));
    }
  }

  void push_back(Value value) {
    reserve(m_size + 1);
    data()[m_size++] = value;
  }
  void pop_back() { --m_size; }

  void resize(std::size_t size, Value value = {}) {
    reserve(size);
    std::fill(end(), data() + std::max<std::size_t>(size, m_size), value);
    m_size = static_cast<std::uint32_t>(size);
  }

  void insert(const Value* place, Value value) {
    const std::ptrdiff_t position = place - begin();
    push_back(value);
    for (Value& later : std::span(begin() + position, end())) {
      std::swap(later, value);
    }
  }

  void erase(const Value* place) {
    Value* hole = begin() + (place - begin());
    std::copy(hole + 1, end(), hole);
    pop_back();
  }

  friend bool operator==(const SmallVector& a, const SmallVector& b) {
    return std::ranges::equal(a, b);
  }
  friend auto operator<=>(const SmallVector& a, const SmallVector& b)
    requires std::three_way_comparable<Value>
  {
    return std::lexicographical_compare_three_way(a.begin(), a.end(), b.begin(), b.end());
  }

 private:
  static_assert(std::is_trivially_copyable_v<Value>);

  union Storage {
    std::array<Value, room> values;
    Value* heap;

    Storage() : heap(nullptr) {}
  };

  bool is_on_heap() const { return m_capacity > room; }

  Value* copy_to_heap(std::size_t capacity) const {
    Value* heap = std::allocator<Value>().allocate(capacity);
    std::uninitialized_copy(begin(), end(), heap);
    return heap;
  }

  void free_heap() {
    if (is_on_heap()) {
      std::allocator<Value>().deallocate(m_storage.heap, m_capacity);
    }
  }

  void take(SmallVector& other) {
    if (other.is_on_heap()) {
      m_storage.heap = other.m_storage.heap;
    } else if (!other.empty()) {
      m_storage = other.m_storage;
    }
    m_size = std::exchange(other.m_size, 0);
    m_capacity = std::exchange(other.m_capacity, room);
  }

  [[gnu::noinline]] void grow(std::size_t capacity) {
    Value* heap = copy_to_heap(capacity);
    free_heap();
    m_storage.heap = heap;
    m_capacity = static_cast<std::uint32_t>(capacity);
  }

  Storage m_storage;
  std::uint32_t m_size = 0;
  std::uint32_t m_capacity = room;
};

}  // namespace tilesim
