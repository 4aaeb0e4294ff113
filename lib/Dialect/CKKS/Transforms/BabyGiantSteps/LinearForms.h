// Finds the matrix-vector products in a block, including those that are written
// out as a sum such as a rot(x, 1) + b rot(x, 2) + c rot(x, 3).

#ifndef WEFT_LIB_DIALECT_CKKS_TRANSFORMS_BABYGIANTSTEPS_LINEARFORMS_H
#define WEFT_LIB_DIALECT_CKKS_TRANSFORMS_BABYGIANTSTEPS_LINEARFORMS_H

#include "weft/Dialect/CKKS/IR/CKKSOps.h"
#include "weft/Dialect/CKKS/IR/Slots.h"
#include "llvm/ADT/MapVector.h"

#include <map>

namespace weft::ckks {

/// The non-zero diagonals of a matrix, by their offsets in [0, slots).
/// StepSplit.h has a picture.
using Diagonals = std::map<uint32_t, Slots>;

/// A leaf of a tree of additions and subtractions. In a - (b - c), only b is
/// negated.
struct Addend {
  OpOperand *use;
  bool isNegated;
};

/// A matrix times one ciphertext x: either a `ckks.linear_transform` of x, or
/// those addends of a sum that are rotations of x times plaintexts.
struct LinearForm {
  /// The `ckks.linear_transform`, or the last operation of the sum.
  Operation *root = nullptr;
  /// The addends that make up the form. Empty for a `ckks.linear_transform`.
  SmallVector<Addend> addends;
  Diagonals diagonals;
  /// If the matrix depends on public arguments, its entries are known only as
  /// steps of the function's `ckks.publics` formula. This holds, for each
  /// offset, the rows of steps that add up to that diagonal, and `diagonals`
  /// holds only the offsets.
  std::map<uint32_t, SmallVector<std::vector<uint32_t>, 1>> publicRows;
};

/// All linear forms of one ciphertext. They can share baby steps.
struct FormFamily {
  SmallVector<LinearForm, 1> forms;
  /// The rotations that the forms take as written, and that a rewrite would
  /// remove. Baby steps rotate the ciphertext itself, and so share a ModUp.
  /// Giant steps are all the others.
  size_t babySteps = 0;
  size_t giantSteps = 0;
  /// Whether a form is a `ckks.linear_transform`, which must be expanded even
  /// if that saves nothing.
  bool hasTransform = false;
};

/// The linear forms of `block`, by the ciphertext that they read. Fails, with a
/// diagnostic, on a transform whose diagonals are neither constant nor public.
FailureOr<llvm::MapVector<Value, FormFamily>> findLinearForms(Block &block);

} // namespace weft::ckks

#endif // WEFT_LIB_DIALECT_CKKS_TRANSFORMS_BABYGIANTSTEPS_LINEARFORMS_H
