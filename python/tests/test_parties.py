"""A separate client and server, in Python and with he-run."""

import subprocess
from concurrent.futures import ThreadPoolExecutor

import numpy as np
import programs
import pytest
import weft


@pytest.fixture
def app(rows_model, tmp_path):
    rows_model.save(tmp_path / "app")
    return tmp_path / "app"


def check(y, rows):
    np.testing.assert_allclose(y, np.tanh(rows - rows[:, ::-1]), atol=2**-10)


def test_objects_bytes_and_files(app, table, tmp_path):
    rows = table[150:156]
    client = weft.Client(app / "client.weft")
    server = weft.Server(app, bytes(client.evaluation_keys()))
    results = server.evaluate(client.encrypt(rows))
    check(client.decrypt(results), rows)

    sent = bytes(server.evaluate(bytes(client.encrypt(rows))))
    check(client.decrypt(sent, rows=6), rows)
    assert client.decrypt(sent).shape == (8, 2)
    with pytest.raises(weft.Error, match="9 rows do not make 2 batch"):
        client.decrypt(sent, rows=9)

    results.save(tmp_path / "out.ct")
    client.save_secret_key(tmp_path / "my.sk")
    check(weft.Client(app, tmp_path / "my.sk").decrypt(tmp_path / "out.ct", 6), rows)


def test_the_report_has_the_sizes(rows_model, app, table):
    client, report = weft.Client(app), rows_model.report
    inputs = client.encrypt(table[:4])
    results = weft.Server(app, client.evaluation_keys()).evaluate(inputs)
    for message, size in [
        (client.evaluation_keys(), report.key_bytes),
        (inputs, report.input_bytes),
        (results, report.output_bytes),
    ]:
        assert size < len(bytes(message)) < size + 4096


def test_files_are_those_of_he_run(app, table, tmp_path, monkeypatch):
    def he_run(line):
        subprocess.run(["he-run", *line.split()], check=True)

    monkeypatch.chdir(tmp_path)
    rows = table[150:154]
    np.save("x.npy", rows)
    he_run("keygen app --secret-key=my.sk --eval-keys=my.ek")
    he_run("encrypt app --key=my.sk --input=x.npy -o in.ct")
    weft.Server("app", "my.ek").evaluate("in.ct").save("out.ct")
    he_run("decrypt --secret-key=my.sk --input=out.ct --output=y.npy")
    check(np.load("y.npy"), rows)

    (tmp_path / "square.mlir").write_text(programs.SQUARE)
    he_run("compile square.mlir -o square")
    client = weft.Client("square")
    client.evaluation_keys().save("square.ek")
    client.encrypt([1, 2, 3]).save("in.ct")
    he_run("eval square --eval-keys=square.ek --input=in.ct -o out.ct")
    np.testing.assert_allclose(client.decrypt("out.ct"), [1, 4, 9], atol=2**-12)


def test_mix_ups_are_refused(app, table, square, tmp_path):
    client, other = weft.Client(app), weft.Client(app)
    server = weft.Server(app, client.evaluation_keys())
    inputs = client.encrypt(table[:1])
    square.save(tmp_path / "square")
    client.save_secret_key(tmp_path / "my.sk")
    for action, message in [
        (lambda: server.evaluate(other.encrypt(table[:1])), "key"),
        (lambda: other.decrypt(server.evaluate(inputs)), "key"),
        (lambda: client.decrypt(inputs), "input"),
        (lambda: server.evaluate(table[:1]), "not ndarray"),
        (lambda: server.evaluate(bytes(inputs)[:-1]), "bytes"),
        (lambda: weft.Server(tmp_path / "square", client.evaluation_keys()), "program"),
        (lambda: other.save_secret_key(tmp_path / "my.sk"), "my.sk"),
        (lambda: weft.Client(app, security=256), "security"),
    ]:
        with pytest.raises(weft.Error, match=message):
            action()


def test_public_arguments(tmp_path):
    weft.compile(programs.WEIGHTED, public=0, ranges=[(0, 4), (0, 4)]).save(tmp_path)
    client = weft.Client(tmp_path)
    server = weft.Server(tmp_path, client.evaluation_keys())
    with pytest.raises(weft.Error, match="public inputs"):
        server.evaluate(client.encrypt([1, 2]))
    server.set_public([3, 4])
    y, _ = client.decrypt(server.evaluate(client.encrypt([1, 2])))
    np.testing.assert_allclose(y, [3, 8], atol=2**-12)


def test_threads_share_a_client_and_a_server(app, table):
    client = weft.Client(app)
    server = weft.Server(app, client.evaluation_keys())

    def serve(rows):
        check(client.decrypt(server.evaluate(client.encrypt(rows))), rows)

    with ThreadPoolExecutor(3) as pool:
        list(pool.map(serve, np.split(table[:12], 3)))
