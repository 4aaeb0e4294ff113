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

  /// None if the element has no mask, or more than one that is not known.
  std::optional<MaskedElement> split(Scalar element) {
    rest.clear();
    offsets.clear();
    bits.clear();
    visit(element, kMostTerms);
    bool isKnown = llvm::all_of(offsets, std::mem_fn(&Scalar::isKnown));
    if (bits.size() != isKnown)
      return std::nullopt;
    MaskedElement masked{graph.sum(rest), graph.sum(offsets)};
    if (isKnown)
      std::tie(masked.weight, masked.bit) =
          std::pair(bits[0].number, Scalar{1, 0, bits[0].node});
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
    if (!term.isSecret()) {
      bool isSmall = graph.getInterval(term).bound() < kLeastMask;
      return (isSmall ? rest : offsets).push_back(term);
    }
    if (term.step == 0 && std::abs(term.number) >= kLeastMask &&
        isBit(term.node))
      return bits.push_back(term);
    Graph::Node node = graph.nodes[term.node];
    if (node.isLeaf || node.second > kMostTerms || depth == 0)
      return rest.push_back(term);
    for (Scalar inner : graph.getTerms(node))
      visit(graph.multiply(term.getWeight(), inner), depth - 1);
  }

  Graph &graph;
  std::optional<ElementLattices> lattices;
  Scalars rest, offsets, bits;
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
  std::vector<MaskedElement> parts = splitMasks(graph, elements);
  hasVaryingMask |= !parts.empty();
  for (auto [i, element] : llvm::enumerate(elements)) {
    Scalar rest = parts.empty() ? element : parts[i].rest;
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
  if (function != Function::Exp && !testsInfinity)
    return nullptr;
  const Tensor &x = *operands[isInfinite(operands.front())];
  std::vector<MaskedElement> parts = splitMasks(graph, x.elements);
  if (parts.empty())
    return nullptr;

  FormulaBuilder builder;
  rt::Formula formula = builder.extract(builder.apply(
      function, llvm::map_to_vector(operands, [&](const TensorRef &operand) {
        return isInfinite(operand) ? builder.constant((*operand)[0].number)
                                   : builder.input(0);
      })));
  Scalars ofMasks, rests;
  for (const MaskedElement &part : parts) {
    // A finite addend does not change how a mask compares with an infinity.
    bool isFinite = !testsInfinity || graph.getInterval(part.rest).isFinite();
    if (!isFinite && part.rest.isSecret())
      return nullptr;
    ofMasks.push_back(isFinite ? part.applyToMask(graph, formula)
                               : graph.apply(formula, part.rest));
    rests.push_back(part.rest);
  }
  if (testsInfinity)
    return makeTensor({std::move(ofMasks)});
  return multiply({std::move(ofMasks)}, {map({.kind = Site::Kind::Map,
                                              .loc = op->getLoc(),
                                              .function = std::move(formula),
                                              .degree = x.getPendingDegree()},
                                             std::move(rests))});
}

} // namespace weft::packing
