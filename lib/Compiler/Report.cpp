// `App::report`.

#include "AppState.h"
#include "weft/Dialect/CKKS/IR/Agreement.h"
#include "weft/detail/api/Handles.h"

namespace weft {

/// Merges the rows whose locations have one name.
static std::vector<Report::Layer> listLayers(const LayerReport &table) {
  llvm::MapVector<std::string, LayerReport::Row, llvm::StringMap<unsigned>>
      rows;
  auto add = [&](const std::string &name, const LayerReport::Row &row) {
    if (row.lowest > row.highest && row.bootstraps == 0 && row.time == 0)
      return;
    LayerReport::Row &sum = rows[name];
    sum.highest = std::max(sum.highest, row.highest);
    sum.lowest = std::min(sum.lowest, row.lowest);
    sum.bootstraps += row.bootstraps;
    sum.time += row.time;
    sum.bootstrapTime += row.bootstrapTime;
  };
  for (const auto &[location, row] : table.rows)
    add(nameLayer(location), row);
  add("other", table.other);

  std::vector<Report::Layer> layers;
  for (const auto &[name, row] : rows)
    layers.push_back({name, row.highest, std::min(row.lowest, row.highest),
                      row.bootstraps, row.time, row.bootstrapTime});
  return layers;
}

Report App::report() const {
  const rns::LoweredProgram &program = state->getLowered();
  const rt::Signature &signature = program.getSignature();
  std::scoped_lock lock(state->mutex);
  rns::ProgramStatistics statistics(program);
  rns::GadgetOp gadget = statistics.gadgets.front();

  Report report;
  report.planTarget = gadget.getTarget().value_or(state->targetName);
  report.logN = signature.ring.logN;
  if (auto agreement = ckks::Agreement::lookup(program.getFunction()))
    report.agreement = agreement->expected;
  for (const rt::ValueSpec &output : signature.outputs)
    report.errors.push_back(output.error);
  report.milliseconds = gadget.getNanoseconds().value_or(0) / 1e6;
  report.bootstraps = statistics.counts.getBootstraps();
  report.keySwitches = statistics.counts.getKeySwitches();
  report.keyBytes = rt::countEvaluationKeyBytes(signature);
  report.inputBytes = rt::countSetBytes(signature, rt::FileKind::Inputs);
  report.outputBytes = rt::countSetBytes(signature, rt::FileKind::Results);
  report.memoryBytes = statistics.memory.total();
  if (std::optional<LayerReport> table = state->layerReport) {
    table->readTimes(program);
    report.layers = listLayers(*table);
  }
  return report;
}

} // namespace weft
