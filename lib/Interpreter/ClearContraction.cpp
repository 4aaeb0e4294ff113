#include "ClearContraction.h"

#define EIGEN_DONT_PARALLELIZE
#define EIGEN_MPL2_ONLY
#include <Eigen/Core>

namespace weft {

/// The most rows, columns or terms of a block. Eigen would cut a deeper product
/// to fit the L1 cache, and the order of additions would depend on the machine.
constexpr int64_t kBlock = 256;

Contraction::Contraction(const StridedBox &lhs, const StridedBox &rhs,
                         const StridedBox &sums) {
  batches = {{{}, {}, lhs.first}, {{}, {}, rhs.first}, {{}, {}, sums.first}};
  for (auto [extent, inLhs, inRhs, inSums] :
       llvm::zip_equal(sums.shape, lhs.strides, rhs.strides, sums.strides)) {
    Loops &group = inSums == 0  ? depth
                   : inRhs == 0 ? rows
                   : inLhs == 0 ? columns
                                : batches;
    for (auto [box, stride] :
         {std::pair(&group.lhs, inLhs), std::pair(&group.rhs, inRhs),
          std::pair(&group.sums, inSums)}) {
      box->shape.push_back(extent);
      box->strides.push_back(stride);
    }
  }
  isSwapped = rows.size() < columns.size();
  if (!isSwapped)
    return;
  std::swap(rows, columns);
  for (Loops *group : {&batches, &rows, &columns, &depth})
    std::swap(group->lhs, group->rhs);
}

int64_t Contraction::getProductSize() const {
  return rows.size() * columns.size() * depth.size();
}

using Offsets = SmallVector<int64_t, kBlock>;

/// The positions of the block of `box` that starts at point number `begin`.
static Offsets locateBlock(const StridedBox &box, int64_t begin) {
  Offsets offsets;
  offsets.resize_for_overwrite(std::min(kBlock, box.size() - begin));
  box.forEachRun(begin, std::ssize(offsets), [&](StridedBox::Run run) {
    for (int64_t i = 0; i < run.length; ++i)
      offsets[run.point + i] = run.position + i * run.stride;
  });
  return offsets;
}

/// Sets entry (i, j) of `block` to `elements[rows[i] + columns[j]]`.
static void gatherBlock(Eigen::MatrixXd &block, const auto *elements,
                        ArrayRef<int64_t> rows, ArrayRef<int64_t> columns) {
  block.resize(std::ssize(rows), std::ssize(columns));
  double *entry = block.data();
  for (int64_t column : columns)
    for (int64_t row : rows)
      *entry++ = std::real(elements[row + column]);
}

/// Adds entry (i, j) of `block` to `sums[rows[i] + columns[j]]`.
static void addBlock(const Eigen::MatrixXd &block, auto *sums,
                     ArrayRef<int64_t> rows, ArrayRef<int64_t> columns) {
  const double *entry = block.data();
  for (int64_t column : columns)
    for (int64_t row : rows)
      sums[row + column] += *entry++;
}

/// Computes the matrix products of a batch one at a time, in the same buffers.
class Contraction::Multiplier {
public:
  template <class T>
  void multiply(const Contraction &loops, const T *lhs, const T *rhs, T *sums) {
    for (int64_t term = 0; term < loops.depth.size(); term += kBlock) {
      Offsets lhsTerms = locateBlock(loops.depth.lhs, term);
      Offsets rhsTerms = locateBlock(loops.depth.rhs, term);
      for (int64_t column = 0; column < loops.columns.size();
           column += kBlock) {
        gatherBlock(right, rhs, rhsTerms,
                    locateBlock(loops.columns.rhs, column));
        Offsets sumColumns = locateBlock(loops.columns.sums, column);
        for (int64_t row = 0; row < loops.rows.size(); row += kBlock) {
          gatherBlock(left, lhs, locateBlock(loops.rows.lhs, row), lhsTerms);
          product.noalias() = left * right;
          addBlock(product, sums, locateBlock(loops.rows.sums, row),
                   sumColumns);
        }
      }
    }
  }

private:
  Eigen::MatrixXd left;
  Eigen::MatrixXd right;
  Eigen::MatrixXd product;
};

template <class T>
void Contraction::run(ArrayRef<T> lhs, ArrayRef<T> rhs,
                      MutableArrayRef<T> sums) const {
  if (isSwapped)
    std::swap(lhs, rhs);
  Multiplier multiplier;
  for (int64_t batch = 0; batch < batches.size(); batch += kBlock)
    for (auto [inLhs, inRhs, inSums] : llvm::zip_equal(
             locateBlock(batches.lhs, batch), locateBlock(batches.rhs, batch),
             locateBlock(batches.sums, batch)))
      multiplier.multiply(*this, &lhs[inLhs], &rhs[inRhs], &sums[inSums]);
}

template void Contraction::run(ArrayRef<double>, ArrayRef<double>,
                               MutableArrayRef<double>) const;
template void Contraction::run(ArrayRef<Complex>, ArrayRef<Complex>,
                               MutableArrayRef<Complex>) const;

} // namespace weft
