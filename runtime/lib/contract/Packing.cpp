#include "weft/contract/Packing.h"

#include "Specs.h"
#include "support/Messages.h"

#include <algorithm>
#include <array>
#include <bit>
#include <numeric>

namespace weft::detail {
namespace {

using Kind = LayoutStep::Kind;

/// The most slots that the ciphertexts of one tensor may have together.
constexpr uint64_t kMaxSlots = uint64_t{1} << 28;
/// The most instructions in a layout, which bounds the work for each slot. A
/// term such as (slot / 4 % 8) * 2 takes five, with its addition.
constexpr size_t kMaxSteps = 512;

/// How many numbers a layout leaves on the stack, or -1 if it is malformed.
int64_t countResults(const SlotLayout &layout) {
  int64_t depth = 0;
  for (auto [kind, value] : layout) {
    depth += kind <= Kind::Constant ? 1 : kind == Kind::Add ? -1 : 0;
    if (depth < 1 || kind > Kind::Mod || (kind >= Kind::FloorDiv && value < 1))
      return -1;
  }
  return depth;
}

/// One integer for each slot of a strip. A layout runs on a strip at a time.
constexpr size_t kStrip = 256;
using Strip = std::array<int64_t, kStrip>;

/// Applies a step that has an operand. Returns false if an integer overflows.
bool apply(LayoutStep step, std::span<int64_t> numbers) {
  auto [kind, value] = step;
  bool overflows = false;
  auto each = [&](auto function) {
    std::ranges::transform(numbers, numbers.begin(), function);
  };
  if (kind == Kind::Mul)
    for (int64_t &x : numbers)
      overflows |= __builtin_mul_overflow(x, value, &x);
  else if (!std::has_single_bit<uint64_t>(value))
    each([&](int64_t x) {
      return kind == Kind::Mod ? x % value + (x % value < 0 ? value : 0)
                               : x / value - (x % value < 0);
    });
  else if (kind == Kind::Mod)
    each([&](int64_t x) { return x & (value - 1); });
  else
    each([bits = std::countr_zero<uint64_t>(value)](int64_t x) {
      return x >> bits;
    });
  return !overflows;
}

/// Runs a layout for `count` slots from `first` on. Returns false if an integer
/// overflows.
bool run(const SlotLayout &layout, int64_t first, size_t count,
         std::vector<Strip> &stack) {
  stack.clear();
  bool fits = true;
  for (LayoutStep step : layout) {
    if (step.kind == Kind::Constant) {
      stack.emplace_back().fill(step.value);
    } else if (step.kind == Kind::Slot) {
      Strip &slots = stack.emplace_back();
      std::iota(slots.begin(), slots.end(), first);
    } else if (step.kind == Kind::Add) {
      Strip &sums = stack.rbegin()[1];
      for (size_t i = 0; i < count; ++i)
        fits &= !__builtin_add_overflow(sums[i], stack.back()[i], &sums[i]);
      stack.pop_back();
    } else {
      fits &= apply(step, std::span(stack.back()).first(count));
    }
  }
  return fits;
}

uint32_t elementAt(std::span<const int64_t> shape,
                   std::span<const Strip> indices, size_t position) {
  int64_t element = 0;
  for (size_t i = 0; i < indices.size(); ++i) {
    int64_t extent = i < shape.size() ? shape[i] : 1;
    int64_t index = indices[i][position];
    if (index < 0 || index >= extent)
      return Packing::kPadding;
    element = element * extent + index;
  }
  return static_cast<uint32_t>(element);
}

std::string describeElement(std::span<const int64_t> shape, int64_t element) {
  std::string text;
  for (size_t i = shape.size(); i-- > 0; element /= shape[i])
    text.insert(0, (i ? ", " : "") + std::to_string(element % shape[i]));
  return '[' + text + ']';
}

} // namespace

std::string checkLayout(std::span<const int64_t> shape,
                        const SlotLayout &layout, uint64_t count) {
  if (count == 0 || count > kMaxSlots)
    return "a tensor takes from 1 to 2^28 slots";
  uint64_t size = 1;
  for (int64_t extent : shape) {
    if (extent < 1)
      return "every extent of the shape must be positive";
    if (static_cast<uint64_t>(extent) > count / size)
      return "the shape does not fit in " + counted(count, "slot");
    size *= static_cast<uint64_t>(extent);
  }
  if (layout.size() > kMaxSteps)
    return "the layout has more than " + counted(kMaxSteps, "term");
  int64_t results = countResults(layout);
  if (results < 0)
    return "the layout is not a valid postfix program";
  if (!layout.empty() && results < std::ssize(shape))
    return "the layout needs a result for each of the shape's " +
           counted(shape.size(), "dimension");
  return {};
}

std::string Packing::compute(std::span<const int64_t> shape,
                             const SlotLayout &layout, uint64_t count) {
  if (std::string problem = checkLayout(shape, layout, count); !problem.empty())
    return problem;
  uint64_t size = 1;
  for (int64_t extent : shape)
    size *= static_cast<uint64_t>(extent);

  elements.assign(count, kPadding);
  slots.assign(size, kPadding);
  std::vector<Strip> indices;
  for (uint32_t slot = 0; slot < (layout.empty() ? size : count); ++slot) {
    size_t position = slot % kStrip;
    if (position == 0 &&
        !run(layout, slot, std::min<uint64_t>(kStrip, count - slot), indices)) {
      while (run(layout, slot, 1, indices))
        ++slot;
      return "the layout overflows at slot " + std::to_string(slot);
    }
    uint32_t element =
        layout.empty() ? slot : elementAt(shape, indices, position);
    elements[slot] = element;
    if (element != kPadding)
      slots[element] = std::min(slots[element], slot);
  }
  auto missing = std::ranges::find(slots, kPadding);
  if (missing == slots.end())
    return {};
  return "the layout puts element " +
         describeElement(shape, missing - slots.begin()) + " in no slot";
}

} // namespace weft::detail
