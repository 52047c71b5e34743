#pragma once

#include <any>
#include <map>
#include <typeindex>

namespace tilesim {

/// A store for caches, such as a planner's, whose types its owner need not know. It holds one
/// object of each type, created on first use.
class Memo {
 public:
  template <class Kept>
  Kept& of() {
    return std::any_cast<Kept&>(m_kept.try_emplace(typeid(Kept), Kept{}).first->second);
  }

 private:
  std::map<std::type_index, std::any> m_kept;
};

}  // namespace tilesim
