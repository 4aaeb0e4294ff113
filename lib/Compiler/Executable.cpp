#include "Executable.h"

#include "Compression.h"
#include "Host/Host.h"
#include "weft/Target/Emit.h"
#include "weft/Target/Tables.h"

namespace weft {

Requirements Requirements::of(AppState &app) {
  std::scoped_lock lock(app.mutex);
  auto arithmetic =
      app.getModule().get()->getAttrOfType<StringAttr>(rns::kArithmeticAttr);
  rns::ProgramStatistics statistics(app.getLowered());
  return {arithmetic ? arithmetic.str() : "", statistics.instances,
          statistics.memory};
}

Executable Executable::derive(AppState &app, Target target) {
  Requirements requirements = Requirements::of(app);
  std::scoped_lock lock(app.mutex);
  ParsedModule &module = app.getModule();
  Tables tables = module.require(buildTables(app.getLowered()));
  std::string kernels =
      module.require(emitKernels(module.get(), target, tables));
  std::vector<double> weights = std::move(tables.weights);
  return {std::move(requirements), std::move(kernels), std::move(tables),
          std::move(weights)};
}

/// The name of an app's entry in the cache. It depends on this very build of
/// Weft, so no other build reads an entry, and their format may change freely.
static std::optional<std::string> getEntryName(const AppState &app,
                                               Target target) {
  std::optional<std::string> build = describeOwnBuild();
  if (!app.stored || !build)
    return std::nullopt;
  return Cache::getName(
      app.stored->getDigest() + getName(target).str() + *build, ".schedule");
}

void Executable::addToCache(const AppState &app, Target target,
                            const Cache &cache) const {
  std::optional<std::string> name = getEntryName(app, target);
  // An older file lacks the weights in this form, and is parsed every time.
  if (!name || !cache.isWritable() || app.stored->readWeights() != weights)
    return;
  const auto &[arithmetic, instances, memory] = requirements;
  std::vector<double> numbers;
  for (uint64_t count :
       {uint64_t{instances}, memory.keys, memory.plaintexts, memory.arena})
    numbers.push_back(static_cast<double>(count));
  schedule.appendTo(numbers);

  std::string blocks;
  appendCompressed(blocks, arithmetic);
  appendCompressed(blocks, kernels);
  appendCompressed(blocks, numbers);
  try {
    cache.write(*name, blocks);
  } catch (const Error &) {
    // On a full disk, the next run only has to derive it again.
    return;
  }
}

std::optional<Executable> Executable::findInCache(const AppState &app,
                                                  Target target,
                                                  const Cache &cache) {
  std::optional<std::string> name = getEntryName(app, target);
  std::optional<std::string> entry = name ? cache.read(*name) : std::nullopt;
  if (!entry)
    return std::nullopt;
  StringRef blocks = *entry;
  std::optional<std::string> arithmetic = takeText(blocks);
  std::optional<std::string> kernels = takeText(blocks);
  std::optional<std::vector<double>> numbers = takeNumbers(blocks);
  if (!arithmetic || !kernels || !numbers)
    return std::nullopt;
  size_t offset = 0;
  auto next = [&] { return static_cast<uint64_t>(numbers->at(offset++)); };
  Requirements requirements{
      *arithmetic, static_cast<unsigned>(next()), {next(), next(), next()}};
  return Executable{std::move(requirements), std::move(*kernels),
                    rt::ScheduleTables::read(*numbers, offset),
                    app.stored->readWeights()};
}

} // namespace weft
