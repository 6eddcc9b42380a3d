#include "os/posix/descendants.h"

namespace holdfast {

std::vector<ProcessEntry> descendants_among(const std::vector<ProcessEntry>& processes,
                                            std::set<int> ancestors) {
  std::vector<ProcessEntry> descendants;
  std::set<int> family = std::move(ancestors);
  // Ids wrap around, so a child may be listed before its parent.
  for (std::size_t known = 0; known != family.size();) {
    known = family.size();
    for (const ProcessEntry& process : processes) {
      if (family.contains(process.parent) && family.insert(process.id).second) descendants.push_back(process);
    }
  }
  return descendants;
}

}  // namespace holdfast
