#pragma once

#include <any>
#include <map>
#include <typeindex>

namespace tilesim {

/// Holds one object of each type that is asked for, such as a planner's cache.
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
