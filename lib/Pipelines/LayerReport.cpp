#include "weft/Pipelines/LayerReport.h"

#include "weft/Analysis/Launches.h"
#include "weft/Cost/Cost.h"
#include "weft/Cost/LaunchWork.h"
#include "weft/Dialect/CKKS/IR/CKKSOps.h"
#include "weft/Dialect/Packed/IR/PackedOps.h"
#include "weft/Support/Loops.h"
#include "llvm/ADT/StringExtras.h"
#include "llvm/Support/FormatVariadic.h"

namespace weft {

using llvm::formatv;

/// Names the location of a bootstrap, which wraps that of its layer.
constexpr StringLiteral kBootstrapName = "bootstrap";

void LayerReport::readLayers(func::FuncOp function) {
  isPacked = true;
  for (Operation &op : function.getOps())
    if (op.getNumResults() == 1 && packed::isPacked(op.getResult(0))) {
      Row &row = rows[op.getLoc()];
      row.operations.insert(op.getName().stripDialect());
      row.result = op.getResult(0).getType();
    }
}

LayerReport::Row &LayerReport::getRow(Location loc) {
  auto *row = rows.find(loc);
  return row != rows.end() ? row->second : other;
}

void LayerReport::readLevels(ModuleOp module) {
  module.walk([&](Operation *op) {
    // Work on behalf of the whole function has the function's location.
    if (!isPacked && ckks::computesCiphertext(op) &&
        op->getLoc() != op->getParentOfType<func::FuncOp>().getLoc())
      rows.try_emplace(op->getLoc());
    Row &row = getRow(op->getLoc());
    if (isa<ckks::BootstrapOp>(op)) {
      row.bootstraps += countRuns(op);
      op->setLoc(NameLoc::get(StringAttr::get(op->getContext(), kBootstrapName),
                              op->getLoc()));
      return;
    }
    for (Type type : op->getResultTypes())
      if (auto ciphertext = dyn_cast<ckks::CiphertextType>(type)) {
        row.highest = std::max(row.highest, ciphertext.getLevel());
        row.lowest = std::min(row.lowest, ciphertext.getLevel());
      }
  });
}

/// Adds each kernel's share of its launch, by limbs, and scales the sum to the
/// program's predicted milliseconds.
void LayerReport::readTimes(const rns::LoweredProgram &program) {
  func::FuncOp function = program.getFunction();
  auto module = function->getParentOfType<ModuleOp>();
  rns::GadgetOp gadget = *module.getOps<rns::GadgetOp>().begin();
  std::optional<Target> target = parseTarget(gadget.getTarget().value_or(""));
  if (!target || !gadget.getNanoseconds())
    return;
  Ring ring = rns::RingAttr::lookup(module).getValue();
  Machine machine = Machine::get(*target, ring.word);

  SmallVector<std::pair<Location, double>> shares;
  double total = 0;
  for (ArrayRef<rns::KernelOp> kernels : rns::getLaunches(function.front())) {
    LaunchWork work(kernels);
    double time = countRuns(kernels.front()) *
                  machine.price({.transforms = double(work.transforms),
                                 .products = double(work.products +
                                                    work.conversionProducts),
                                 .moved = double(work.moved),
                                 .streamed = work.streamed},
                                ring.logN);
    total += time;
    size_t limbs = 0;
    for (rns::KernelOp kernel : kernels)
      limbs += kernel.getBasis().size();
    for (rns::KernelOp kernel : kernels)
      shares.emplace_back(kernel.getLoc(),
                          time * kernel.getBasis().size() / limbs);
  }
  for (auto [loc, share] : shares) {
    double milliseconds = share / total * *gadget.getNanoseconds() / 1e6;
    if (auto named = dyn_cast<NameLoc>(loc);
        named && named.getName() == kBootstrapName)
      getRow(named.getChildLoc()).bootstrapTime += milliseconds;
    else
      getRow(loc).time += milliseconds;
  }
}

void LayerReport::print(raw_ostream &os) const {
  if (!isPacked)
    return;
  constexpr const char *kColumns =
      "// {0,5}  {1,-18}  {2,-12}  {3,-6}  {4,9}  {5,10}  {6,9}  {7}";
  auto printLine = [&](const std::string &text) {
    os << StringRef(text).rtrim() << '\n';
  };
  auto printRow = [&](const std::string &line, const std::string &name,
                      const Row &row) {
    std::string shape, levels, layout;
    if (auto type = dyn_cast_if_present<packed::TensorType>(row.result)) {
      llvm::raw_string_ostream shapeStream(shape);
      llvm::interleave(type.getShape(), shapeStream, "x");
      llvm::raw_string_ostream(layout) << type.getLayout();
    }
    if (row.lowest <= row.highest)
      levels = formatv("{0}-{1}", row.highest, row.lowest);
    printLine(formatv(kColumns, line, name, shape, levels,
                      formatv("{0:F3}", row.time), row.bootstraps,
                      formatv("{0:F3}", row.bootstrapTime), layout));
  };

  os << "//\n";
  printLine(formatv(kColumns, "line", "layer", "result", "levels", "ms",
                    "bootstraps", "their ms", "layout"));
  for (const auto &[loc, row] : rows) {
    auto line = loc->findInstanceOf<FileLineColLoc>();
    printRow(line ? std::to_string(line.getLine()) : "?",
             llvm::join(row.operations, ","), row);
  }
  if (other.time != 0 || other.bootstraps != 0)
    printRow("", "other", other);
}

} // namespace weft
