#include "weft/Dialect/CKKS/IR/Samples.h"

namespace weft::ckks {

Samples::Samples(ArrayRef<Port> inputs, SmallVector<Slots> elements) {
  for (auto [port, all] : llvm::zip_equal(inputs, elements)) {
    std::vector<Slots> &table = tables.emplace_back();
    size_t size = port.getGivenSize();
    for (size_t first = 0; first < all.size(); first += size)
      table.push_back(ArrayRef(all).slice(first, size));
  }
}

Samples Samples::load(func::FuncOp function, ArrayRef<Port> inputs) {
  auto matrices = function->getAttrOfType<ArrayAttr>(kAttrName);
  if (!matrices || matrices.size() != inputs.size())
    return {};
  SmallVector<Slots> elements;
  for (auto [port, matrix] : llvm::zip_equal(inputs, matrices)) {
    elements.push_back(getSlots(matrix).value_or(Slots()));
    if (elements.back().empty() ||
        elements.back().size() % port.getGivenSize() != 0)
      return {};
  }
  return {inputs, std::move(elements)};
}

void Samples::store(func::FuncOp function) const {
  Builder builder(function);
  SmallVector<Attribute> matrices;
  for (const std::vector<Slots> &table : tables) {
    Slots all;
    for (const Slots &sample : table)
      llvm::append_range(all, sample);
    auto type =
        RankedTensorType::get({std::ssize(table), std::ssize(table.front())},
                              ComplexType::get(builder.getF64Type()));
    matrices.push_back(DenseElementsAttr::get(type, ArrayRef(all)));
  }
  function->setAttr(kAttrName, builder.getArrayAttr(matrices));
}

size_t Samples::size() const {
  size_t most = 0;
  for (const std::vector<Slots> &table : tables)
    most = std::max(most, table.size());
  return most;
}

SmallVector<Slots> Samples::operator[](size_t index) const {
  return llvm::map_to_vector(tables, [&](const std::vector<Slots> &table) {
    return table[index % table.size()];
  });
}

Samples Samples::select(ArrayRef<size_t> indices) const {
  Samples fewer;
  for (const std::vector<Slots> &table : tables) {
    std::vector<Slots> &kept = fewer.tables.emplace_back();
    for (size_t index : indices.take_front(table.size()))
      kept.push_back(table[index % table.size()]);
  }
  return fewer;
}

} // namespace weft::ckks
