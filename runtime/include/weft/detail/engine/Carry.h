// The table of a `Shape::Carry` kernel, and what it does to one coefficient.
//
// The kernel computes the big integer y_0 C_0 + y_1 C_1 + ..., for lifted words
// y_i (the sources) and big constants C_i, as in long multiplication:
//
//     column 2     column 1     column 0
//    y_0 C_0[2]   y_0 C_0[1]   y_0 C_0[0]
//    y_1 C_1[2]   y_1 C_1[1]   y_1 C_1[0]
//    + carry  <-  + carry  <-
//
// The constants are shifted so that rounding drops only whole columns.
//
// The table is a `CarryHeader`, a `CarryColumn` for each column, and then the
// terms. A term is a `Cell` with the index of a source and a digit C_i[k]. One
// more source follows the last: the quotient of an exact conversion, which is
// the rounded sum of the sources' `QuotientEstimate`s.

#ifndef WEFT_DETAIL_ENGINE_CARRY_H
#define WEFT_DETAIL_ENGINE_CARRY_H

#include "weft/contract/Kernel.h"
#include "weft/contract/NumberTheory.h"
#include "weft/detail/engine/Cell.h"

namespace weft::detail {

/// The indices of a carry kernel's three operands.
constexpr unsigned kCarrySources = 0, kCarryTable = 1, kCarryResult = 2;

/// Whether all rows of a task read the same lifted limbs, as operand 0.
constexpr bool sharesSources(Shape shape) {
  return shape == Shape::Convert || shape == Shape::Carry;
}

struct CarryHeader {
  /// The bits of a whole digit, and of the result's highest digit.
  uint32_t width, lastWidth;
  /// There are `columns` columns, of which the lowest `dropped` are rounded
  /// off.
  uint32_t dropped, columns;

  WEFT_ANYWHERE static CarryHeader from(const Cell &cell) {
    return {uint32_t(cell.word), uint32_t(cell.word >> 32),
            uint32_t(cell.extra), uint32_t(cell.extra >> 32)};
  }
  Cell toCell() const {
    return {width | uint64_t{lastWidth} << 32,
            dropped | uint64_t{columns} << 32};
  }

  /// What to add to a column so that the sum rounds to nearest: half the radix
  /// in the highest dropped column, and 0 elsewhere.
  WEFT_ANYWHERE uint64_t half(uint32_t column) const {
    return uint64_t{column + 1 == dropped} << (width - 1);
  }
  /// The sign bit of the highest column, and 0 for the others. A column's digit
  /// is `((total + sign) & mask) - sign`.
  WEFT_ANYWHERE uint64_t sign(uint32_t column) const {
    return uint64_t{column + 1 == columns} << (lastWidth - 1);
  }
  WEFT_ANYWHERE uint64_t mask(uint32_t column) const {
    return (uint64_t{1} << (column + 1 == columns ? lastWidth : width)) - 1;
  }

  /// Calls `put(k, digit)` for a column that is not dropped, and replaces
  /// `total` by the carry into the next column.
  template <class Put>
  WEFT_ANYWHERE void finishColumn(uint32_t column, Int128 &total,
                                  Put &put) const {
    total += half(column);
    if (column >= dropped)
      put(column - dropped,
          int64_t(((uint64_t(total) + sign(column)) & mask(column)) -
                  sign(column)));
    total >>= width;
  }
};

struct CarryColumn {
  /// The index of the column's first term in the table. The terms that are
  /// added come before those that are subtracted.
  uint32_t firstTerm;
  uint16_t added, subtracted;
  /// The signed sum of the terms' digits. An arithmetic that stores its sources
  /// with an offset subtracts the offset times this.
  int64_t digitSum;

  static CarryColumn from(const Cell &cell) {
    return {uint32_t(cell.word), uint16_t(cell.word >> 32),
            uint16_t(cell.word >> 48), int64_t(cell.extra)};
  }
  Cell toCell() const {
    return {firstTerm | uint64_t{added} << 32 | uint64_t{subtracted} << 48,
            uint64_t(digitSum)};
  }
};

/// Calls `put(k, digit)` for each digit of one coefficient of the result.
/// `get(i)` must return that coefficient's word in source i.
template <class Get, class Put>
void carryCoefficient(const Cell *table, Get get, Put put) {
  auto sum = [&](const Cell *terms, unsigned count) {
    Int128 total = 0;
    for (const Cell *term = terms; term != terms + count; ++term)
      total += Int128{get(uint32_t(term->word))} * int64_t(term->extra);
    return total;
  };

  CarryHeader header = CarryHeader::from(table[0]);
  Int128 total = 0;
  for (uint32_t k = 0; k < header.columns; ++k) {
    CarryColumn column = CarryColumn::from(table[1 + k]);
    const Cell *terms = table + column.firstTerm;
    total +=
        sum(terms, column.added) - sum(terms + column.added, column.subtracted);
    header.finishColumn(k, total, put);
  }
}

} // namespace weft::detail

#endif // WEFT_DETAIL_ENGINE_CARRY_H
