"""Small MLIR programs, which need no framework."""

SQUARE = """
func.func @square(%x: tensor<3xf64> {secret.secret, he.range = [-4.0, 4.0]})
    -> tensor<3xf64> {
  %y = arith.mulf %x, %x : tensor<3xf64>
  return %y : tensor<3xf64>
}"""

#: Nothing is marked as secret.
WEIGHTED = """
func.func @weighted(%w: tensor<2xf64>, %x: tensor<2xf64>)
    -> (tensor<2xf64>, f64) {
  %y = arith.mulf %x, %w : tensor<2xf64>
  %zero = arith.constant 0 : index
  %first = tensor.extract %x[%zero] : tensor<2xf64>
  return %y, %first : tensor<2xf64>, f64
}"""


def on_rows(batch, name="squash"):
    """tanh(age - weight) and its negative, for each row of a table."""
    rows = f"tensor<{batch}x2xf64>"
    return f"""
func.func @rows(%x: {rows} {{secret.secret, he.batch, he.columns = ["age", "weight"]}})
    -> ({rows} {{he.batch}}) {{
  %swapped = linalg.generic {{
      indexing_maps = [affine_map<(i, j) -> (i, 1 - j)>, affine_map<(i, j) -> (i, j)>],
      iterator_types = ["parallel", "parallel"]}} ins(%x : {rows}) outs(%x : {rows}) {{
  ^bb0(%other: f64, %own: f64):
    linalg.yield %other : f64
  }} -> {rows} loc("swap")
  %difference = arith.subf %x, %swapped : {rows} loc("difference")
  %y = math.tanh %difference : {rows} loc("{name}")
  return %y : {rows}
}}"""
