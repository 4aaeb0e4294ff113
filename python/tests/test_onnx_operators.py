"""A sample of ONNX's own tests of single operators. The script runs them all."""

import subprocess
import sys
from pathlib import Path

import pytest

pytest.importorskip("onnx")
pytest.importorskip("torch_mlir")

SCRIPT = Path(__file__).resolve().parents[2] / "bench" / "onnx_operators.py"

RIGHT = [
    "add_bcast",
    "add_int8",
    "and2d",
    "argmax_default_axis_example",
    "averagepool_2d_precomputed_pads",
    "basic_conv_with_padding",
    "clip",
    "concat_2d_axis_1",
    "cumsum_2d_axis_0",
    "einsum_batch_matmul",
    "expm1_float32",
    "gather_0",
    "gemm_all_attributes",
    "log1p_float32",
    "lstm_defaults",
    "not_2d",
    "nllloss_NCd1d2",
    "reduce_mean_keepdims_random",
    "reflect_pad",
    "rotary_embedding",
    "resize_upsample_scales_linear",
    "rms_normalization_default_axis",
    "softmax_axis_0",
    "spacetodepth_crd_mode_example",
    "split_equal_parts_2d",
    "transpose_default",
]

# torch-mlir would answer the first three wrongly, and crash or hang on the next five.
REFUSED = {
    "castlike_FLOAT16_to_FLOAT8E5M2": "to 8-bit floats",
    "gridsample_nearest": "in the mode nearest",
    "lstm_with_peepholes": "with peepholes",
    "einsum_scalar": "of a scalar",
    "groupedmatmul_zero_selections": "of an empty tensor",
    "quantizelinear_int4": "on 4-bit integers",
    "quantizelinear_uint16": "to unsigned integers",
    "wrap_pad": "in the mode wrap",
    "affine_grid_2d": "AffineGrid is not supported",
    "isnan": "not finite",
    "nonzero_example": "multiply them by a mask",
    "scan9_sum": "unroll a loop",
}


@pytest.fixture(scope="module")
def verdicts():
    """What the script prints for each case."""
    pattern = f"^({'|'.join([*RIGHT, *REFUSED])})$"
    run = subprocess.run(
        [sys.executable, SCRIPT, pattern], stdout=subprocess.PIPE, text=True
    )
    lines = run.stdout.partition("\n\n")[0].splitlines()
    return dict(line.split(": ", 1) for line in lines)


@pytest.mark.parametrize("name", RIGHT)
def test_a_case_is_right(name, verdicts):
    assert verdicts[name] == "right"


@pytest.mark.parametrize(("name", "cause"), REFUSED.items())
def test_a_case_is_refused(name, cause, verdicts):
    assert verdicts[name].startswith("refused") and cause in verdicts[name]
