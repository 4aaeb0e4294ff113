#include "ElementLattices.h"

namespace weft::packing {

using approx::Lattice;

static Lattice getMultiples(double resolution) {
  return resolution != 0 ? Lattice(resolution, 0) : Lattice::any();
}

ElementLattices::ElementLattices(const Graph &graph)
    : steps(
          evaluate(graph.publics.get(),
                   llvm::map_to_vector(graph.publicResolutions, getMultiples))),
      nodes({Lattice(0, 1)}) {
  for (const Graph::Node &node : llvm::drop_begin(graph.nodes)) {
    Lattice lattice;
    if (node.isLeaf)
      lattice = ofLeaf(graph.sites[node.first], node.second);
    else
      for (Scalar term : graph.getTerms(node))
        lattice = lattice + (*this)(term);
    nodes.push_back(lattice);
  }
}

Lattice ElementLattices::operator()(Scalar element) const {
  Lattice lattice = nodes[element.node] * element.number;
  return element.step != 0 ? lattice * steps[element.step] : lattice;
}

Lattice ElementLattices::ofLeaf(const Site &site, uint32_t element) const {
  if (site.kind == Site::Kind::Given)
    return getMultiples(site.resolution);
  Lattice a = (*this)(site.operands.front()[element]);
  Lattice b = (*this)(site.operands.back()[element]);
  if (site.kind == Site::Kind::Product)
    return a * b;
  if (site.kind == Site::Kind::Map)
    return site.degree != 0 || site.blur ? Lattice::any()
                                         : evaluate(site.function, a).back();
  return site.kind == Site::Kind::Promise ? a : a.join(b) * 2;
}

} // namespace weft::packing
