#include "weft/Interpreter/LayerInterpreter.h"

#include "ClearContraction.h"
#include "mlir/Dialect/Utils/IndexingUtils.h"
#include "weft/Dialect/CKKS/IR/Maps.h"
#include "weft/Dialect/CKKS/IR/Publics.h"
#include "weft/Dialect/Packed/IR/Contraction.h"
#include "weft/Interrupt.h"
#include "weft/Support/FormulaText.h"
#include "weft/contract/OneHot.h"
#include "weft/detail/support/Parallel.h"
#include "llvm/ADT/ScopeExit.h"
#include "llvm/ADT/TypeSwitch.h"

#include <atomic>

namespace weft::packed {

using Elements = LayerInterpreter::Elements;

/// Runs with fewer multiply-adds than this in all take about 0.1 s, and start
/// no threads.
constexpr double kWorkForThreads = 1 << 28;
/// Each thread holds all tensors of a run.
constexpr unsigned kMaxThreads = 8;

static ArrayRef<int64_t> getShape(Value value) {
  return isPacked(value) ? getTensorType(value).getShape()
                         : cast<ShapedType>(value.getType()).getShape();
}

/// The positions in the compact tensor `value` of the points below `bounds`.
static StridedBox broadcast(Value value, ArrayRef<int64_t> bounds) {
  StridedBox box{llvm::to_vector(bounds), computeStrides(getShape(value))};
  for (auto [stride, size] : llvm::zip_equal(box.strides, getShape(value)))
    stride *= size != 1;
  return box;
}

static Elements gather(ArrayRef<double> elements, const StridedBox &box) {
  Elements result(box.size());
  box.forEachRun(0, box.size(), [&](StridedBox::Run run) {
    for (int64_t i = 0; i < run.length; ++i)
      result[run.point + i] = elements[run.position + i * run.stride];
  });
  return result;
}

namespace {
/// A tensor with a border of zeros, wide enough for every index that a loop
/// nest gives it. The nest then needs no tests for the tensor's edges.
struct PaddedTensor {
  PaddedTensor(ArrayRef<int64_t> shape, AffineMap map,
               ArrayRef<int64_t> bounds) {
    SmallVector<LinearIndex> indices = *getLinearIndices(map);
    SmallVector<int64_t> before;
    SmallVector<int64_t> extents;
    for (auto [index, extent] : llvm::zip_equal(indices, shape)) {
      int64_t low = index.constant;
      int64_t high = index.constant;
      for (auto [factor, bound] : llvm::zip_equal(index.factors, bounds))
        (factor < 0 ? low : high) += factor * (bound - 1);
      before.push_back(std::max<int64_t>(-low, 0));
      extents.push_back(before.back() + std::max(high + 1, extent));
    }
    size = llvm::product_of(extents);
    interior = {llvm::to_vector(shape), computeStrides(extents)};
    accesses = {llvm::to_vector(bounds), SmallVector<int64_t>(bounds.size())};
    for (auto [index, stride, border] :
         llvm::zip_equal(indices, interior.strides, before)) {
      interior.first += border * stride;
      accesses.first += (border + index.constant) * stride;
      for (auto [sum, factor] :
           llvm::zip_equal(accesses.strides, index.factors))
        sum += factor * stride;
    }
  }

  Elements pad(ArrayRef<double> elements) const {
    Elements padded(size);
    interior.forEachRun(0, interior.size(), [&](StridedBox::Run run) {
      for (int64_t i = 0; i < run.length; ++i)
        padded[run.position + i * run.stride] = elements[run.point + i];
    });
    return padded;
  }

  int64_t size;
  /// The positions of the tensor's own elements, and of the nest's points.
  StridedBox interior;
  StridedBox accesses;
};
} // namespace

/// A `packed.contract`, as a matrix that can also be applied transposed.
class LayerInterpreter::LinearLayer {
public:
  explicit LinearLayer(ContractOp op)
      : input(getShape(op.getInput()), op.getReads(), op.getBounds()),
        output(getShape(op), op.getWrites(), op.getBounds()),
        weightsBox(broadcast(op.getWeights(), op.getBounds())) {}

  Elements apply(ArrayRef<double> x, ArrayRef<double> weights) const {
    return multiply(x, weights, input, output);
  }
  Elements applyTransposed(ArrayRef<double> y, ArrayRef<double> weights) const {
    return multiply(y, weights, output, input);
  }

private:
  Elements multiply(ArrayRef<double> x, ArrayRef<double> weights,
                    const PaddedTensor &from, const PaddedTensor &to) const {
    Elements sums(to.size);
    weft::Contraction(from.accesses, weightsBox, to.accesses)
        .run<double>(from.pad(x), weights, sums);
    return gather(sums, to.interior);
  }

  PaddedTensor input;
  PaddedTensor output;
  StridedBox weightsBox;
};

LayerInterpreter::LayerInterpreter(func::FuncOp function,
                                   SmallVector<ckks::Port, 0> inputs)
    : body(&function.front()), ports(std::move(inputs)),
      samples(ckks::Samples::load(function, ports)),
      publicFormula(ckks::getPublicFormula(function)) {
  for (Operation &op : body->without_terminator()) {
    Value result = op.getResult(0);
    if (auto contract = dyn_cast<ContractOp>(op)) {
      products[&op] = std::make_shared<LinearLayer>(contract);
      work += llvm::product_of(contract.getBounds(), 1.0);
    } else if (isPacked(result)) {
      work += llvm::product_of(getShape(result), 1.0);
    } else if (std::optional<CompactTensor> constant =
                   CompactTensor::fromConstant(result)) {
      constants[result] = std::move(constant->elements);
    }
  }
}

FailureOr<LayerInterpreter> LayerInterpreter::create(func::FuncOp function) {
  if (failed(checkPackedFunction(function)))
    return failure();
  SmallVector<ckks::Port, 0> inputs(function.getNumArguments());
  for (auto [index, port] : llvm::enumerate(inputs)) {
    port.shape.assign(getShape(function.getArgument(index)));
    port.elementAttrs = getElementAttrs(function.getArgAttrDict(index));
    port.first = index;
    port.parts = 1;
  }
  if (failed(ckks::insertPublicPorts(function, inputs)))
    return failure();
  return LayerInterpreter(function, std::move(inputs));
}

const Elements &LayerInterpreter::getPublic(Value value,
                                            const Tensors &values) const {
  return (value.getDefiningOp<ckks::PublicOp>() ? values : constants).at(value);
}

static Elements combine(Elements lhs, ArrayRef<double> rhs, auto apply) {
  for (auto [a, b] : llvm::zip_equal(lhs, rhs))
    a = apply(a, b);
  return lhs;
}

static ckks::RealFunction getFunction(MapOp op) {
  return ckks::RealFunction(llvm::cantFail(parseFormula(op.getFormula())));
}

LayerInterpreter::Tensors LayerInterpreter::run(ArrayRef<Slots> inputs,
                                                MapRule applyMap) const {
  Tensors values;
  Elements publicInputs, publics;
  for (auto [port, input] : llvm::zip_equal(ports, inputs))
    llvm::transform(
        rt::getEncodedElements(port.getGivenSpec(), input),
        std::back_inserter(port.isPublic()
                               ? publicInputs
                               : values[body->getArgument(port.first)]),
        [](Complex z) { return z.real(); });
  publicFormula.evaluate(publicInputs, publics);
  for (Operation &op : body->without_terminator()) {
    if (isa<ckks::PublicOp>(op))
      llvm::transform(constants.at(op.getResult(0)),
                      std::back_inserter(values[op.getResult(0)]),
                      [&](double step) { return publics[step]; });
    if (op.hasTrait<OpTrait::ConstantLike>())
      continue;
    const Elements &x = values.at(op.getOperand(0));
    Elements result =
        llvm::TypeSwitch<Operation *, Elements>(&op)
            .Case([&](ContractOp layer) {
              return products.at(&op)->apply(
                  x, getPublic(layer.getWeights(), values));
            })
            .Case([&](AddPlainOp add) {
              return combine(x,
                             gather(getPublic(add.getPlain(), values),
                                    broadcast(add.getPlain(), getShape(add))),
                             std::plus());
            })
            .Case([&](AddOp add) {
              return combine(x, values.at(add.getRhs()), std::plus());
            })
            .Case([&](MulOp mul) {
              return combine(x, values.at(mul.getRhs()), std::multiplies());
            })
            .Case([&](MapOp map) {
              Elements y = x;
              if (applyMap)
                applyMap(map, y);
              else
                llvm::transform(x, y.begin(), getFunction(map));
              return y;
            })
            .Case<PromiseOp, ConvertLayoutOp>([&](auto) { return x; })
            .DefaultUnreachable("a packed operation has no meaning here");
    values[op.getResult(0)] = std::move(result);
  }
  return values;
}

/// The slopes of a map at `xs`, where its values are `ys`.
static Elements getSlopes(MapOp op, const Elements &xs, ArrayRef<double> ys) {
  ckks::RealFunction function = getFunction(op);
  // The step is far above the rounding error of an `f32`, and far below the
  // spread of the operands.
  auto [low, high] = std::ranges::minmax(xs);
  double step = 0x1p-12 * std::max(-low, high);
  return combine(xs, ys, [&](double x, double y) {
    double slope = (function(x + step) - y) / step;
    return std::isfinite(slope) ? slope : 0;
  });
}

LayerInterpreter::Tensors LayerInterpreter::getGradients(const Tensors &values,
                                                         Value output,
                                                         Elements seed) const {
  Tensors gradients;
  auto add = [&](Value value, Elements term) {
    Elements &sum = gradients[value];
    sum = sum.empty() ? std::move(term)
                      : combine(std::move(term), sum, std::plus());
  };
  add(output, std::move(seed));
  for (Operation &op : llvm::reverse(body->without_terminator())) {
    Elements own = gradients.lookup(op.getResult(0));
    if (own.empty())
      continue;
    Value x = op.getOperand(0);
    auto times = [&](ArrayRef<double> factors) {
      return combine(own, factors, std::multiplies());
    };
    llvm::TypeSwitch<Operation *>(&op)
        .Case([&](ContractOp layer) {
          add(x, products.at(&op)->applyTransposed(
                     own, getPublic(layer.getWeights(), values)));
        })
        .Case([&](MulOp mul) {
          add(x, times(values.at(mul.getRhs())));
          add(mul.getRhs(), times(values.at(x)));
        })
        .Case([&](MapOp map) {
          add(x, times(getSlopes(map, values.at(x), values.at(map))));
        })
        .Case<AddOp, AddPlainOp, PromiseOp, ConvertLayoutOp>([&](auto) {
          for (Value term : llvm::make_filter_range(op.getOperands(), isPacked))
            add(term, own);
        })
        .DefaultUnreachable("a packed operation has no gradient here");
  }
  return gradients;
}

void LayerInterpreter::forEachRun(size_t count,
                                  function_ref<void(size_t)> visit) const {
  std::atomic<size_t> next = 0;
  size_t threads = work * count < kWorkForThreads ? 1 : kMaxThreads;
  rt::parallelFor(threads, rt::kWordsPerThread, [&](size_t) {
    // If this thread is interrupted, the others stop too.
    llvm::scope_exit stop([&] { next = count; });
    for (size_t index = next++; index < count; index = next++) {
      InterruptScope::check();
      visit(index);
    }
  });
}

} // namespace weft::packed
