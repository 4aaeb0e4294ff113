#include "Masks.h"

#include "weft/Packing/Elements/TensorWalker.h"

namespace weft::packing {

using rt::Function;

/// The least magnitude of a mask. It is below `kFar`, since a wide softmax
/// divides its scores and their masks by a power of two.
constexpr double kLeastMask = 64;
/// A mask is looked for in sums of up to this many terms, nested this deeply.
constexpr unsigned kMostTerms = 4;
/// A mask this large leaves no digit of what it is added to.
constexpr double kAbsorbing = 0x1p100;

Scalar MaskedElement::applyToMask(Graph &graph,
                                  const rt::Formula &formula) const {
  Scalar off = graph.apply(formula, offset);
  if (!bit.isSecret())
    return off;
  Scalar on = graph.apply(formula, {offset.number + weight});
  return graph.sum({off, graph.multiply({on.number - off.number}, bit)});
}

namespace {
class MaskFinder {
public:
  explicit MaskFinder(Graph &graph) : graph(graph) {}

  /// Takes one mask out of the element. None if it has none.
  std::optional<MaskedElement> split(Scalar element) {
    rest.clear();
    constants.clear();
    masks.clear();
    visit(element, kMostTerms);
    if (masks.empty())
      return std::nullopt;
    Scalar mask = masks.back();
    rest.insert(rest.end(), masks.begin(), masks.end() - 1);
    MaskedElement masked{};
    bool isPublic = !mask.isSecret();
    masks.assign(isPublic, mask);
    if (!isPublic) {
      masked.weight = mask.number;
      masked.bit = {1, 0, mask.node};
    }
    // In 1e9 m - 1e9, the constant is a part of the mask.
    double least =
        isPublic ? kFar : std::min(std::abs(masked.weight) / 2, kFar);
    for (Scalar constant : constants)
      (std::abs(constant.number) >= least ? masks : rest).push_back(constant);
    masked.rest = graph.sum(rest);
    masked.offset = graph.sum(masks);
    return masked;
  }

private:
  bool isBit(uint32_t node) {
    Interval range = graph.getInterval({1, 0, node});
    if (range.low < -0.5 || range.high > 1.5)
      return false;
    if (!lattices)
      lattices.emplace(graph);
    approx::Lattice lattice = (*lattices)({1, 0, node});
    return lattice.step == 1 && lattice.offset == std::round(lattice.offset);
  }

  void visit(Scalar term, unsigned depth) {
    if (term.isKnown())
      return constants.push_back(term);
    if (!term.isSecret()) {
      auto [low, high] = graph.getInterval(term);
      bool isMask = std::isinf(low) ||
                    (low <= -kLeastMask && std::abs(high) < kLeastMask);
      return (isMask ? masks : rest).push_back(term);
    }
    if (term.step == 0 && std::abs(term.number) >= kLeastMask &&
        isBit(term.node))
      return masks.push_back(term);
    Graph::Node node = graph.nodes[term.node];
    if (node.isLeaf || node.second > kMostTerms || depth == 0)
      return rest.push_back(term);
    for (Scalar inner : graph.getTerms(node))
      visit(graph.multiply(term.getWeight(), inner), depth - 1);
  }

  Graph &graph;
  std::optional<ElementLattices> lattices;
  Scalars rest, constants, masks;
};
} // namespace

std::vector<MaskedElement> splitMasks(Graph &graph, ArrayRef<Scalar> elements) {
  MaskFinder finder(graph);
  std::vector<MaskedElement> parts;
  bool hasMask = false;
  for (Scalar element : elements) {
    std::optional<MaskedElement> masked =
        element.isSecret() ? finder.split(element) : std::nullopt;
    hasMask |= masked.has_value();
    parts.push_back(masked.value_or(MaskedElement{element}));
  }
  return hasMask ? parts : std::vector<MaskedElement>();
}

void UnmaskedRange::add(Graph &graph, ArrayRef<Scalar> elements) {
  Scalars rests = elements.vec();
  for (std::vector<MaskedElement> parts;
       !(parts = splitMasks(graph, rests)).empty();) {
    hasVaryingMask = true;
    llvm::transform(parts, rests.begin(), std::mem_fn(&MaskedElement::rest));
  }
  for (Scalar rest : rests) {
    Interval own = rest.isKnown() ? Interval{rest.number, rest.number}
                                  : graph.getPromisedInterval(rest);
    if (own.high > -kFar)
      range = range.hull(own);
  }
}

/// Writes `hidden ? -1e9 : x` as a sum in which `splitMasks` finds the mask.
TensorRef Arithmetic::selectMask(const TensorRef &condition,
                                 const TensorRef &yes, const TensorRef &no) {
  auto isMask = [](const TensorRef &x) {
    return x->isUniform && (*x)[0].number <= -kFar;
  };
  if (isMask(yes) == isMask(no))
    return nullptr;
  TensorRef hidden =
      promise(isMask(yes) ? condition : add(*makeNumber(1), *condition, -1),
              {0, 1}, Site::Basis::Proved);
  Scalar far = (isMask(yes) ? *yes : *no)[0];
  TensorRef rest = isMask(yes) ? no : yes;
  if (far.number > -kAbsorbing)
    rest = multiply(*add(*makeNumber(1), *hidden, -1), *rest);
  Tensor masks;
  for (Scalar bit : hidden->elements)
    masks.elements.push_back(
        bit.isSecret() ? graph.multiply(far, bit)
                       : graph.apply(Function::Select, {bit, far, {}}));
  return add(*rest, masks);
}

TensorRef Arithmetic::applyToMasked(Function function,
                                    ArrayRef<TensorRef> operands) {
  auto isInfinite = [](const TensorRef &x) {
    return x->isUniform && std::isinf((*x)[0].number);
  };
  bool testsInfinity =
      llvm::is_contained({Function::Less, Function::LessEqual, Function::Equal},
                         function) &&
      llvm::any_of(operands, isInfinite);
  if (function == Function::Select && operands[0]->isSecret() &&
      !operands[1]->isSecret() && !operands[2]->isSecret())
    return selectMask(operands[0], operands[1], operands[2]);
  if (function != Function::Exp && !testsInfinity)
    return nullptr;
  const Tensor &x = *operands[isInfinite(operands.front())];
  std::vector<MaskedElement> parts = splitMasks(graph, x.elements);
  if (parts.empty())
    return nullptr;

  FormulaBuilder builder;
  uint32_t mask = builder.input(0);
  auto applyToMasks = [&](uint32_t step) {
    rt::Formula formula = builder.extract(step);
    Scalars results;
    for (const MaskedElement &part : parts)
      results.push_back(part.applyToMask(graph, formula));
    return makeTensor({std::move(results)});
  };
  TensorRef ofMasks = applyToMasks(builder.apply(
      function, llvm::map_to_vector(operands, [&](const TensorRef &operand) {
        return isInfinite(operand) ? builder.constant((*operand)[0].number)
                                   : mask;
      })));
  Tensor rests{.elements = {}, .wantedDegree = x.getPendingDegree()};
  for (const MaskedElement &part : parts)
    rests.elements.push_back(part.rest);
  SmallVector<TensorRef, 2> unmasked(operands);
  unmasked[isInfinite(operands.front())] = makeTensor(std::move(rests));
  TensorRef ofRests = *apply(function, unmasked);
  if (!testsInfinity)
    return multiply(*ofMasks, *ofRests);
  // Only an infinite mask changes how a value compares with an infinity.
  TensorRef decides = applyToMasks(
      builder.apply(Function::Equal, {builder.apply(Function::Abs, mask),
                                      builder.constant(INFINITY)}));
  if (function == Function::Equal && ofRests->isUniform &&
      (*ofRests)[0].isZero())
    return ofMasks;
  return *select(decides, ofMasks, ofRests);
}

} // namespace weft::packing
