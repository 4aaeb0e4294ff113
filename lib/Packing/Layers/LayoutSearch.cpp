#include "weft/Packing/Layers/LayoutSearch.h"

#include "weft/Packing/Layers/LayoutRules.h"
#include "llvm/ADT/SetVector.h"

namespace weft::packing {

using packed::Contraction;
using packed::TensorType;

/// Every operation on a ciphertext is planned and emitted on its own, so a
/// program with more than this many is priced as if it were slower in
/// proportion.
constexpr double kComfortableOperations = 1 << 13;
/// The most states that are kept after an edge.
constexpr size_t kMostStates = 24;
/// Once this many weights have been visited for an edge, it extends no further
/// states.
constexpr size_t kMostWeightsVisited = 1 << 24;

/// The price of an element-wise operation on one ciphertext, without that of
/// its levels.
static LayerPrice getElementwisePrice(Operation *op) {
  if (isa<packed::MapOp>(op))
    return {PackingCosts::kMap, PackingCosts::kMapLevels, 1};
  if (isa<packed::MulOp>(op))
    return {PackingCosts::kProduct, 1, 1};
  return {PackingCosts::kCiphertext, 0, 1};
}

/// The multiplicative depth of a function. `getDepth` gives that of an
/// operand's contraction or conversion, if it has one.
static unsigned findDepth(func::FuncOp function,
                          function_ref<unsigned(OpOperand &)> getDepth) {
  DenseMap<Value, unsigned> depths;
  unsigned deepest = 0;
  for (Operation &op : function.front().without_terminator()) {
    unsigned depth = 0;
    for (OpOperand &use : op.getOpOperands())
      depth = std::max(depth, depths.lookup(use.get()) + getDepth(use));
    depth += getElementwisePrice(&op).depth;
    depths[op.getResult(0)] = depth;
    deepest = std::max(deepest, depth);
  }
  return deepest;
}

LayerCosts getLayerCosts(func::FuncOp function, Target target) {
  unsigned depth = findDepth(function, [](OpOperand &use) {
    return LayoutGraph::changesLayout(use.getOwner());
  });
  return LayerCosts(target, depth > PackingCosts::kMostLevels);
}

namespace {

class LayoutSearch {
public:
  LayoutSearch(const LayoutGraph &graph, Target target)
      : graph(graph), costs(getLayerCosts(graph.function, target)) {}

  /// None if some operation is too large, which is then `culprit`. If
  /// `isFrugal`, that includes one whose work would not follow its weights.
  std::optional<LayoutChoice> run(uint32_t slots, bool isFrugal) {
    maxSlots = slots;
    culprit = graph.function;
    states.assign(1, {});
    LayoutChoice &start = states.front();
    for (const LayoutGraph::Node &node : graph.nodes) {
      TensorType type = node.type.getLayout() ? node.type : TensorType();
      if (!type && !node.lastEdge) {
        LayoutCandidates all = proposeInputLayouts(node.type, nullptr, slots);
        if (all.empty())
          return std::nullopt;
        type = all.front();
      }
      start.types.push_back(type);
      if (type)
        add(start.price, getPrice(node, type));
    }

    llvm::SetVector<unsigned> live;
    for (auto [number, edge] : llvm::enumerate(graph.edges)) {
      // Layouts whose work follows the weights are tried first, and others only
      // if there are none.
      std::vector<Step> steps = findSteps(edge, /*isFrugal=*/true);
      if (steps.empty() && !isFrugal)
        steps = findSteps(edge, /*isFrugal=*/false);
      if (steps.empty()) {
        culprit = edge.use->getOwner();
        return std::nullopt;
      }
      for (unsigned node : {edge.from, edge.to})
        if (graph.nodes[node].lastEdge == number)
          live.remove(node);
        else
          live.insert(node);
      advance(edge, steps, live.getArrayRef());
    }

    LayoutChoice best = std::move(states.front());
    DenseMap<OpOperand *, unsigned> depths;
    for (auto [edge, choice] : llvm::zip_equal(graph.edges, best.edges))
      depths[edge.use] = choice.price.depth;
    best.price.depth = findDepth(
        graph.function, [&](OpOperand &use) { return depths.lookup(&use); });
    return best;
  }

  Operation *culprit = nullptr;

private:
  /// A way to extend a state by one edge.
  struct Step {
    const LayoutChoice *state;
    TensorType from, to;
    LayoutChoice::Edge edge;
    /// The price of the extended state.
    LayerPrice total;
  };

  static void add(LayerPrice &sum, const LayerPrice &term) {
    sum.cost += term.cost;
    sum.depth += term.depth;
    sum.operations += term.operations;
  }

  /// The price of a node's element-wise operations, and of holding its tensors.
  LayerPrice getPrice(const LayoutGraph::Node &node, TensorType type) const {
    double each = 0;
    for (Value value : node.values) {
      Operation *op = value.getDefiningOp();
      if (!op || llvm::any_of(value.getUsers(), llvm::IsaPred<func::ReturnOp>))
        each += LayerCosts::kPort;
      LayerPrice own = op ? getElementwisePrice(op) : LayerPrice();
      each += own.cost + own.depth * costs.ofLevel(type.getSlots());
    }
    size_t ciphertexts = type.countCiphertexts();
    return {each * ciphertexts, 0, node.values.size() * ciphertexts};
  }

  /// The price of a contraction of this kind, or none if it is too large.
  std::optional<LayerPrice> getPrice(const Contraction &contraction,
                                     size_t kind, TensorType from,
                                     TensorType to, bool isFrugal) {
    auto [entry, isNew] = prices.try_emplace({kind, from, to, isFrugal});
    if (!isNew)
      return entry->second;
    double weights = contraction.weights.elements.size();
    weightsVisited += weights;
    MatrixLimits limits;
    if (isFrugal)
      limits = {std::min(limits.points,
                         std::max(2 * weights,
                                  std::clamp(16 * weights, 0x1p17, 0x1p20))),
                /*diagonals=*/1 << 17};
    if (auto best =
            PackingAlgorithm::choose(contraction, from, to, costs, limits))
      entry->second = best->price;
    return entry->second;
  }

  /// The cheapest way to take an edge between two layouts.
  std::optional<LayoutChoice::Edge> choose(const LayoutGraph::Edge &edge,
                                           TensorType from, TensorType to,
                                           bool mayConvert, bool isFrugal) {
    std::optional<LayoutChoice::Edge> best;
    if (auto own = getPrice(edge.contraction, edge.kind, from, to, isFrugal))
      best = {*own, nullptr};
    if (!mayConvert)
      return best;
    LayoutCandidates natural =
        proposeOutputLayouts(edge.contraction, from, to, maxSlots);
    if (natural.empty() || natural.front() == to)
      return best;
    TensorType via = natural.front();
    std::optional<LayerPrice> price =
        getPrice(edge.contraction, edge.kind, from, via, isFrugal);
    if (!price || (best && best->price.cost <= price->cost))
      return best;
    std::optional<LayerPrice> conversion =
        getPrice(Contraction::getIdentity(to.getContext(), to.getShape()),
                 /*kind=*/graph.edges.size(), via, to, isFrugal);
    if (!conversion)
      return best;
    add(*price, *conversion);
    if (!best || price->cost < best->price.cost)
      best = {*price, via};
    return best;
  }

  /// The layouts for an argument that `edge` is the first to read. `to` is the
  /// layout of the edge's result, or null if it has none yet.
  LayoutCandidates proposeInputs(const LayoutGraph::Edge &edge,
                                 TensorType to) const {
    TensorType type = graph.nodes[edge.from].type;
    LayoutCandidates all =
        proposeInputLayouts(type, &edge.contraction, maxSlots);
    if (to) {
      Contraction transposed = edge.contraction;
      std::swap(transposed.reads, transposed.writes);
      all.append(proposeOutputLayouts(transposed, to, type, maxSlots));
    }
    return all;
  }

  std::vector<Step> findSteps(const LayoutGraph::Edge &edge, bool isFrugal) {
    const LayoutGraph::Node &source = graph.nodes[edge.from];
    const LayoutGraph::Node &target = graph.nodes[edge.to];
    auto contract = dyn_cast<packed::ContractOp>(edge.use->getOwner());
    std::vector<Step> steps;
    weightsVisited = 0;
    for (const LayoutChoice &state : states) {
      if (weightsVisited > kMostWeightsVisited && !steps.empty())
        break;
      TensorType oldFrom = state.types[edge.from], oldTo = state.types[edge.to];
      for (TensorType from :
           oldFrom ? LayoutCandidates{oldFrom} : proposeInputs(edge, oldTo)) {
        TensorType fixed = edge.from == edge.to ? from : oldTo;
        bool mayConvert = fixed && contract && !contract.getType().getLayout();
        for (TensorType to :
             fixed ? LayoutCandidates{fixed}
                   : proposeOutputLayouts(edge.contraction, from, target.type,
                                          maxSlots)) {
          std::optional<LayoutChoice::Edge> own =
              choose(edge, from, to, mayConvert, isFrugal);
          if (!own)
            continue;
          LayerPrice total = state.price;
          add(total, own->price);
          if (!oldFrom)
            add(total, getPrice(source, from));
          if (!fixed)
            add(total, getPrice(target, to));
          steps.push_back({&state, from, to, *own, total});
        }
      }
    }
    return steps;
  }

  /// Takes the cheapest step to each choice of layouts for the `live` nodes.
  void advance(const LayoutGraph::Edge &edge, ArrayRef<Step> steps,
               ArrayRef<unsigned> live) {
    // Of steps that cost the same, the first that was proposed wins.
    auto sorted = llvm::to_vector(llvm::make_pointer_range(steps));
    std::ranges::sort(sorted, {}, [](const Step *step) {
      return std::pair(step->total.cost, step);
    });
    // A state that is far behind is unlikely to catch up.
    double bound = 4 * sorted.front()->total.cost + 200;
    std::vector<LayoutChoice> next;
    for (const Step &step : llvm::make_pointee_range(sorted)) {
      if (next.size() == kMostStates || step.total.cost > bound)
        break;
      LayoutChoice state = *step.state;
      state.types[edge.from] = step.from;
      state.types[edge.to] = step.to;
      state.edges.push_back(step.edge);
      state.price = step.total;
      if (llvm::none_of(next, [&](const LayoutChoice &other) {
            return llvm::all_of(live, [&](unsigned node) {
              return other.types[node] == state.types[node];
            });
          }))
        next.push_back(std::move(state));
    }
    states = std::move(next);
  }

  const LayoutGraph &graph;
  LayerCosts costs;
  uint32_t maxSlots = 0;
  size_t weightsVisited = 0;
  /// Cheapest first. The nodes that no edge has reached have null types.
  std::vector<LayoutChoice> states;
  DenseMap<std::tuple<size_t, Type, Type, unsigned>, std::optional<LayerPrice>>
      prices;
};

} // namespace

std::variant<LayoutChoice, Operation *>
chooseLayouts(const LayoutGraph &graph, Target target, uint32_t maxSlots) {
  uint32_t given = 1;
  for (const LayoutGraph::Node &node : graph.nodes)
    if (node.type.getLayout())
      given = std::max(given, node.type.getSlots());

  // The most slots of any tensor decide the ring, and so the cost of
  // everything. Each search therefore allows fewer slots than the one before
  // has used.
  LayoutSearch search(graph, target);
  std::optional<LayoutChoice> best;
  double least = INFINITY;
  for (uint32_t slots = std::max(maxSlots, given); slots >= given; slots /= 2) {
    std::optional<LayoutChoice> choice =
        search.run(slots, /*isFrugal=*/best.has_value());
    if (!choice)
      break;
    slots = 1;
    for (TensorType type : choice->types)
      slots = std::max(slots, type.getSlots());
    const LayerPrice &price = choice->price;
    double cost = PackingCosts::ofProgram(price.cost, price.depth, slots) *
                  std::max(1.0, price.operations / kComfortableOperations);
    // Ever fewer slots mean ever more ciphertexts, so the cost only rises from
    // here.
    if (cost > 2 * least)
      break;
    if (cost < least) {
      least = cost;
      best = std::move(choice);
    }
  }
  if (!best)
    return search.culprit;
  return std::move(*best);
}

} // namespace weft::packing
