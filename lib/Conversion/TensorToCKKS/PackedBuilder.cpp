#include "PackedBuilder.h"

#include "weft/Dialect/CKKS/IR/CKKSOps.h"

#include <map>

namespace weft {

using namespace ckks;

/// The most numbers in the diagonals of a strided slice.
constexpr int64_t kMaxDiagonalElements = int64_t{1} << 24;

template <class Op, class... Operands>
static Packed build(PackedBuilder &builder, Value first, Operands... others) {
  return {Op::create(builder, first.getType(), first, others...), {}};
}

Type PackedBuilder::getPackedType(size_t size) {
  return CiphertextType::get(getContext(), llvm::PowerOf2Ceil(size));
}

Value PackedBuilder::pad(Slots elements, Value like) {
  elements.resize(getCiphertextType(like).getSlots());
  return createSlotsConstant(*this, getLoc(), elements);
}

Value PackedBuilder::toCiphertext(const Packed &x) {
  if (x.isSecret())
    return x.ciphertext;
  Value zero = ZeroOp::create(*this, getPackedType(x.known.size()));
  return add({zero, {}}, x).ciphertext;
}

Packed PackedBuilder::broadcast(Value scalar, size_t size) {
  Value repeated = createOrFold<ResizeOp>(getPackedType(size), scalar);
  return build<MulPlainOp>(*this, repeated, pad(Slots(size, 1), repeated));
}

Packed PackedBuilder::negate(const Packed &x) {
  return build<NegateOp>(*this, x.ciphertext);
}

Packed PackedBuilder::add(const Packed &lhs, const Packed &rhs) {
  if (!lhs.isSecret())
    return add(rhs, lhs);
  if (rhs.isSecret())
    return build<AddOp>(*this, lhs.ciphertext, rhs.ciphertext);
  return build<AddPlainOp>(*this, lhs.ciphertext,
                           pad(rhs.known, lhs.ciphertext));
}

Packed PackedBuilder::subtract(const Packed &lhs, const Packed &rhs) {
  if (!lhs.isSecret())
    return add(negate(rhs), lhs);
  if (rhs.isSecret())
    return build<SubOp>(*this, lhs.ciphertext, rhs.ciphertext);
  return build<SubPlainOp>(*this, lhs.ciphertext,
                           pad(rhs.known, lhs.ciphertext));
}

Packed PackedBuilder::multiply(const Packed &lhs, const Packed &rhs) {
  if (!lhs.isSecret())
    return multiply(rhs, lhs);
  if (rhs.isSecret())
    return build<MulOp>(*this, lhs.ciphertext, rhs.ciphertext);
  // The padding stays zero under any factor, so a splat stays a splat.
  Slots factors = rhs.known;
  if (llvm::all_equal(factors))
    factors.resize(getCiphertextType(lhs.ciphertext).getSlots(), rhs.known[0]);
  return build<MulPlainOp>(*this, lhs.ciphertext, pad(factors, lhs.ciphertext));
}

Packed PackedBuilder::dot(const Packed &lhs, const Packed &rhs) {
  Value products = multiply(lhs, rhs).ciphertext;
  return {createOrFold<SumOp>(getPackedType(1), products), {}};
}

/// With m slots for the rows and n for the columns, slot j of diagonal d holds
/// the entry (j mod m, (j + d) mod n). So min(m, n) diagonals of max(m, n)
/// slots cover the matrix: a tall one reads a repeated vector, and a wide one
/// leaves partial sums in segments of m slots (Juvekar et al., GAZELLE, 2018).
Packed PackedBuilder::matvec(ArrayRef<Complex> matrix, size_t rows,
                             Value vector) {
  size_t columns = matrix.size() / rows;
  int64_t m = llvm::PowerOf2Ceil(rows);
  int64_t n = llvm::PowerOf2Ceil(columns);
  auto [count, slots] = std::minmax(m, n);

  Slots diagonals(count * slots);
  for (int64_t d = 0; d < count; ++d)
    for (int64_t j = 0; j < slots; ++j)
      if (size_t row = j % m, column = (j + d) % n;
          row < rows && column < columns)
        diagonals[d * slots + j] = matrix[row * columns + column];

  Type wide = getPackedType(slots);
  Value input = createOrFold<ResizeOp>(wide, vector);
  Value products = LinearTransformOp::create(
      *this, wide, input,
      createSlotsConstant(*this, getLoc(), diagonals, {count, slots}),
      llvm::to_vector(llvm::seq(count)));
  return {createOrFold<SumOp>(getPackedType(m), products), {}};
}

/// Summing segments of m slots moves an element by any multiple of m. Rotations
/// do the rest, and a contiguous slice needs only one, after the sum.
FailureOr<Packed> PackedBuilder::gather(Value source,
                                        ArrayRef<int64_t> positions) {
  int64_t m = llvm::PowerOf2Ceil(positions.size());
  int64_t slots = std::max<int64_t>(m, getCiphertextType(source).getSlots());
  std::map<int64_t, SmallVector<int64_t>> byOffset;
  for (auto [target, position] : llvm::enumerate(positions))
    byOffset[(position - target) & (m - 1)].push_back(position);
  int64_t count = byOffset.size();
  if (count * slots > kMaxDiagonalElements)
    return emitError("this slice is too scattered: it takes ")
           << count << " rotations of " << slots
           << " slots, and their product may be at most 2^24";

  Type wide = getPackedType(slots);
  Type narrow = getPackedType(m);
  Value input = createOrFold<ResizeOp>(wide, source);
  Slots masks(count * slots);
  if (count == 1) {
    for (int64_t position : positions)
      masks[position] = 1;
    Value kept = MulPlainOp::create(*this, wide, input, pad(masks, input));
    return build<RotateOp>(*this, createOrFold<SumOp>(narrow, kept),
                           byOffset.begin()->first);
  }
  for (auto [d, diagonal] : llvm::enumerate(byOffset))
    for (int64_t position : diagonal.second)
      masks[d * slots + ((position - diagonal.first) & (slots - 1))] = 1;
  Value moved = LinearTransformOp::create(
      *this, wide, input,
      createSlotsConstant(*this, getLoc(), masks, {count, slots}),
      llvm::to_vector(llvm::make_first_range(byOffset)));
  return Packed{createOrFold<SumOp>(narrow, moved), {}};
}

} // namespace weft
