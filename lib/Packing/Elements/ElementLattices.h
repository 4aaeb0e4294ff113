// Carries `he.resolution` from the arguments to the elements of a graph.

#ifndef WEFT_LIB_PACKING_ELEMENTS_ELEMENTLATTICES_H
#define WEFT_LIB_PACKING_ELEMENTS_ELEMENTLATTICES_H

#include "Approximation/Lattice.h"
#include "weft/Packing/Elements/Graph.h"

namespace weft::packing {

/// The lattice of each element that the graph has when this is made.
class ElementLattices {
public:
  explicit ElementLattices(const Graph &graph);

  approx::Lattice operator()(Scalar element) const;

private:
  approx::Lattice ofLeaf(const Site &site, uint32_t element) const;

  std::vector<approx::Lattice> steps, nodes;
};

} // namespace weft::packing

#endif // WEFT_LIB_PACKING_ELEMENTS_ELEMENTLATTICES_H
