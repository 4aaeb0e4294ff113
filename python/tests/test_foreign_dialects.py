"""A dialect that Weft does not read is refused by name, with the way to lower it."""

import pytest
import weft


@pytest.mark.parametrize("mark", ["", "{secret.secret}"])
@pytest.mark.parametrize("operation", ["tosa.abs %x", '"tosa.abs"(%x)'])
def test_the_error_names_the_line_and_the_pass(operation, mark):
    source = f"""func.func @f(%x: tensor<4xf32> {mark}) -> tensor<4xf32> {{
      %y = {operation} : (tensor<4xf32>) -> tensor<4xf32>
      return %y : tensor<4xf32>
    }}"""
    with pytest.raises(weft.Error, match=r":2:.*'tosa' dialect.*--tosa-to-linalg"):
        weft.compile(source)
