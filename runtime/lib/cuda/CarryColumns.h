// Regroups a carry kernel's table, as weft/detail/cuda/CarryGroups.h reads it.

#ifndef WEFT_RUNTIME_LIB_CUDA_CARRYCOLUMNS_H
#define WEFT_RUNTIME_LIB_CUDA_CARRYCOLUMNS_H

#include "weft/detail/cuda/CarryGroups.h"

#include <array>
#include <bit>
#include <map>
#include <vector>

namespace weft::detail::cuda {

template <class Word> std::vector<Cell> groupColumns(const Cell *table) {
  constexpr unsigned kColumns = kGroupColumns<Word>;
  CarryHeader header = CarryHeader::from(table[0]);
  uint32_t columns = header.columns;
  std::vector<Cell> groups = {table[0]};
  groups.resize(1 + countGroups<Word>(header));
  for (uint32_t first = 0; first < columns; first += kColumns) {
    std::map<uint64_t, std::array<Word, kColumns>> bySource;
    for (uint32_t c = 0; c < kColumns && first + c < columns; ++c) {
      CarryColumn column = CarryColumn::from(table[1 + first + c]);
      for (int i = 0; i < column.added + column.subtracted; ++i) {
        auto [source, digit] = table[column.firstTerm + i];
        bySource[source][c] = Word(i < column.added ? digit : -digit);
      }
    }

    size_t group = 1 + first / kColumns, run = 0;
    groups[group].word = groups.size();
    for (const auto &[source, digits] : bySource) {
      if (run == 0 || groups[run].word + groups[run].extra != source) {
        run = groups.size();
        groups.push_back({source, 0});
        ++groups[group].extra;
      }
      ++groups[run].extra;
      groups.push_back(std::bit_cast<Cell>(digits));
    }
  }
  return groups;
}

} // namespace weft::detail::cuda

#endif // WEFT_RUNTIME_LIB_CUDA_CARRYCOLUMNS_H
