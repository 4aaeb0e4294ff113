#include "weft/Packing/Elements/ConversionWriter.h"

#include "mlir/Dialect/Arith/IR/Arith.h"
#include "weft/Dialect/CKKS/IR/CKKSOps.h"
#include "weft/Dialect/CKKS/IR/Publics.h"

#include <bit>
#include <cmath>

namespace weft::packing {

/// The most numbers in the diagonals of one layout conversion: a gigabyte.
constexpr size_t kMaxDiagonalElements = size_t{1} << 27;

/// The indices of the ciphertexts that `runs` reach from ciphertext `first`,
/// including that one. The runs' strides are multiples of `slots`.
static SmallVector<uint32_t> getParts(uint32_t first, ArrayRef<StridedRun> runs,
                                      uint32_t slots, uint32_t parts) {
  SmallVector<uint32_t> reached = {first};
  for (StridedRun run : runs)
    for (size_t i = 0, end = reached.size(); i < end; ++i)
      for (uint32_t step = 1; step < run.count; ++step)
        if (uint32_t part = reached[i] + step * (run.stride / slots);
            part < parts)
          reached.push_back(part);
  return reached;
}

Type ConversionWriter::getType(uint32_t slots) {
  return ckks::CiphertextType::get(builder.getContext(), slots);
}

Value ConversionWriter::accumulate(Value sum, Value term) {
  return sum ? ckks::AddOp::create(builder, term.getType(), sum, term) : term;
}

Value ConversionWriter::rotate(Value x, int64_t offset) {
  offset &= ckks::getCiphertextType(x).getSlots() - 1;
  return offset == 0 ? x
                     : ckks::RotateOp::create(builder, x.getType(), x, offset);
}

Value ConversionWriter::sumRuns(Value x, ArrayRef<StridedRun> runs,
                                int64_t direction) {
  for (StridedRun run : runs) {
    int64_t stride = direction * run.stride;
    Value sum = x;
    for (int bit = std::bit_width(run.count) - 1; bit-- > 0;) {
      int64_t half = run.count >> (bit + 1);
      sum = accumulate(sum, rotate(sum, half * stride));
      if (run.count >> bit & 1)
        sum = accumulate(sum, rotate(x, 2 * half * stride));
    }
    x = sum;
  }
  return x;
}

Value ConversionWriter::gather(const ConversionSide &from,
                               ArrayRef<Value> source, uint32_t part) {
  Value sum;
  for (uint32_t other : getParts(part, from.across, from.slots, from.parts))
    sum = accumulate(sum, source[other]);
  return builder.createOrFold<ckks::SumOp>(getType(from.period),
                                           sumRuns(sum, from.within, 1));
}

FailureOr<Value> ConversionWriter::createPlaintext(ArrayRef<Scalar> weights,
                                                   ArrayRef<int64_t> shape) {
  if (!llvm::all_of(weights, [](Scalar w) { return std::isfinite(w.number); }))
    return builder.emitError(
        "a public factor or addend here is not finite; a mask that depends on "
        "an argument may be infinite only before exp, so elsewhere select a "
        "number just beyond the others");
  if (!llvm::all_of(weights, std::mem_fn(&Scalar::isKnown)))
    return ckks::createPublicSlots(
        builder, builder.getLoc(),
        llvm::map_to_vector<0>(weights,
                               [&](Scalar w) { return graph.toStep(w); }),
        shape);
  // Adding zero turns -0.0 into 0.0, so that equal constants are one attribute.
  auto numbers =
      llvm::map_to_vector<0>(weights, [](Scalar w) { return w.number + 0.0; });
  auto type = RankedTensorType::get(shape, builder.getF64Type());
  return arith::ConstantOp::create(
             builder, DenseElementsAttr::get(type, ArrayRef(numbers)))
      .getResult();
}

FailureOr<Value> ConversionWriter::transform(const LayoutConversion &conversion,
                                             LayoutConversion::Block block,
                                             ArrayRef<const Entry *> entries,
                                             Value x) {
  int64_t width = conversion.getWidth();
  SmallVector<int64_t> offsets;
  DenseMap<uint32_t, size_t> starts;
  Scalars weights;
  for (auto &[offset, diagonal] : conversion.blocks.at(block)) {
    offsets.push_back(offset);
    starts[offset] = weights.size();
    weights.resize(weights.size() + width,
                   {conversion.consumesLevel ? 0 : *diagonal.splat});
  }
  for (const Entry *entry : entries)
    weights[starts.at(conversion.getOffset(*entry)) +
            conversion.getSlot(*entry)] = entry->weight;

  Type type = getType(width);
  x = builder.createOrFold<ckks::ResizeOp>(type, x);
  SmallVector<int64_t> shape = {std::ssize(offsets), width};
  FailureOr<Value> plain =
      createPlaintext(weights, ArrayRef(shape).drop_front(shape[0] == 1));
  if (failed(plain))
    return failure();
  if (offsets.size() == 1)
    return ckks::MulPlainOp::create(builder, type, rotate(x, offsets[0]),
                                    *plain)
        .getResult();
  return ckks::LinearTransformOp::create(builder, type, x, *plain, offsets)
      .getResult();
}

LogicalResult ConversionWriter::add(const LayoutConversion &conversion,
                                    ArrayRef<Value> source) {
  size_t diagonals = 0;
  for (const auto &block : llvm::make_second_range(conversion.blocks))
    diagonals += block.size();
  if (diagonals * conversion.getWidth() > kMaxDiagonalElements)
    return builder.emitError("the linear work up to here is too scattered: it "
                             "takes ")
           << diagonals << " diagonals of " << conversion.getWidth()
           << " slots, and their product may be at most 2^27";

  std::map<LayoutConversion::Block, SmallVector<const Entry *, 0>> byBlock;
  for (const Entry &entry : conversion.entries)
    byBlock[conversion.getBlock(entry)].push_back(&entry);
  DenseMap<uint32_t, Value> gathered;
  for (auto &[block, entries] : byBlock) {
    Value &x = gathered[block.second];
    if (!x)
      x = gather(conversion.from, source, block.second);
    FailureOr<Value> term = transform(conversion, block, entries, x);
    if (failed(term))
      return failure();
    Value &sum = sums[{block.first, conversion.getWidth(), conversion.to.period,
                       conversion.to.within, conversion.to.across}];
    sum = accumulate(sum, *term);
  }
  return success();
}

FailureOr<SmallVector<Value>>
ConversionWriter::finish(ArrayRef<Scalar> constants) {
  Type type = getType(target.slots);
  SmallVector<Value> parts(target.parts);
  for (auto &[epilogue, sum] : sums) {
    Value x = builder.createOrFold<ckks::SumOp>(getType(epilogue.period), sum);
    x = sumRuns(builder.createOrFold<ckks::ResizeOp>(type, x), epilogue.within,
                -1);
    for (uint32_t part :
         getParts(epilogue.part, epilogue.across, target.slots, target.parts))
      parts[part] = accumulate(parts[part], x);
  }

  Scalars addends(size_t{target.parts} * target.slots);
  for (auto [position, constant] : llvm::zip_equal(target.positions, constants))
    addends[position] = constant;
  for (auto [index, part] : llvm::enumerate(parts)) {
    if (!part)
      part = ckks::ZeroOp::create(builder, type);
    ArrayRef<Scalar> own =
        ArrayRef(addends).slice(index * target.slots, target.slots);
    if (llvm::all_of(own, std::mem_fn(&Scalar::isZero)))
      continue;
    FailureOr<Value> plain = createPlaintext(own, target.slots);
    if (failed(plain))
      return failure();
    part = ckks::AddPlainOp::create(builder, type, part, *plain);
  }
  return parts;
}

} // namespace weft::packing
