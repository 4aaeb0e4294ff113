"""Keeps the narrow integer types of a model that is traced on `int64`.

torch-mlir crashes on some arithmetic of unsigned bytes. So integers are traced as
`int64`, and each value that would be narrower is cast to its type and back. The
compiler refuses such a cast if it could wrap around.
"""

import torch
from torch import fx

_NARROW = (torch.uint8, torch.int8, torch.int16, torch.int32)


def _get_type(node: fx.Node) -> torch.dtype | None:
    value = node.meta.get("val")
    return value.dtype if isinstance(value, torch.Tensor) else None


def restore_narrow_types(wide: fx.Graph, narrow: fx.Graph) -> dict[fx.Node, fx.Node]:
    """Adds those casts to `wide`. `narrow` is the same model on the samples' types.

    Gives the node that each new one follows.
    """
    types = {node.name: _get_type(node) for node in narrow.nodes}
    sources = {}
    for source in list(wide.nodes):
        dtype = types.get(source.name)
        if dtype not in _NARROW or _get_type(source) != torch.int64:
            continue
        users, last, casts = list(source.users), source, [dtype, torch.int64]
        if source.op == "placeholder":
            source.meta["val"] = source.meta["val"].to(casts.pop(0))
            source.meta.pop("tensor_meta", None)
        for each in casts:
            # Casts come after all arguments.
            place = last.next
            while place.op == "placeholder":
                place = place.next
            with wide.inserting_before(place):
                cast = torch.ops.aten._to_copy.default
                last = wide.call_function(cast, (last,), {"dtype": each})
            last.meta["val"] = source.meta["val"].to(each)
            sources[last] = source
        # The program's signature names its results.
        if source.op != "placeholder":
            source.name, last.name = last.name, source.name
        for user in users:
            user.replace_input_with(source, last)
    return sources
