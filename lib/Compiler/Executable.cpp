#include "Executable.h"

#include "Compression.h"
#include "Host/Host.h"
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
  std::vector<rt::KernelCode> kernels = std::move(tables.kernels);
  std::vector<double> weights = std::move(tables.weights);
  return {std::move(requirements), getArithmeticHere(module.get(), target),
          std::move(kernels), std::move(tables), std::move(weights)};
}

/// The name of an app's entry in the cache. It depends on this very build of
/// Weft, so no other build reads an entry, and their format may change freely.
/// It depends on IFMA too, since machines may share a home folder.
static std::optional<std::string> getEntryName(const AppState &app,
                                               Target target) {
  std::optional<std::string> build = describeOwnBuild();
  if (!app.stored || !build)
    return std::nullopt;
  return Cache::getName(app.stored->getDigest() + getName(target).str() +
                            *build + (rt::cpu::hasIfma() ? " ifma" : ""),
                        ".schedule");
}

void Executable::addToCache(const AppState &app, Target target,
                            const Cache &cache) const {
  std::optional<std::string> name = getEntryName(app, target);
  // An older file lacks the weights in this form, and is parsed every time.
  if (!name || !cache.isWritable() || app.stored->readWeights() != weights)
    return;
  std::vector<double> numbers;
  auto append = [&](auto... values) {
    (numbers.push_back(static_cast<double>(static_cast<uint64_t>(values))),
     ...);
  };
  const rns::Footprint &memory = requirements.memory;
  append(requirements.instances, memory.keys, memory.plaintexts, memory.arena,
         arithmetic, kernels.size());
  for (const auto &[shape, isExact, instructions] : kernels) {
    append(shape, isExact, instructions.size());
    for (auto [kind, lhs, rhs, operand, count] : instructions)
      append(kind, lhs, rhs, operand, count);
  }
  schedule.appendTo(numbers);

  std::string blocks;
  appendCompressed(blocks, requirements.arithmetic);
  appendCompressed(blocks, numbers);
  cache.write(*name, blocks);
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
  std::optional<std::vector<double>> numbers = takeNumbers(blocks);
  if (!arithmetic || !numbers)
    return std::nullopt;
  size_t offset = 0;
  auto next = [&] { return static_cast<uint64_t>(numbers->at(offset++)); };
  auto read = [&]<class... Types>(Types &...values) {
    ((values = static_cast<Types>(next())), ...);
  };
  Executable found{};
  found.requirements.arithmetic = *arithmetic;
  rns::Footprint &memory = found.requirements.memory;
  read(found.requirements.instances, memory.keys, memory.plaintexts,
       memory.arena, found.arithmetic);
  found.kernels.resize(next());
  for (auto &[shape, isExact, instructions] : found.kernels) {
    read(shape, isExact);
    instructions.resize(next());
    for (auto &[kind, lhs, rhs, operand, count] : instructions)
      read(kind, lhs, rhs, operand, count);
  }
  found.schedule = rt::ScheduleTables::read(*numbers, offset);
  found.weights = app.stored->readWeights();
  return found;
}

} // namespace weft
