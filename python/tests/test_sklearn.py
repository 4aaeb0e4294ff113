"""scikit-learn's estimators, against their own predictions."""

import numpy as np
import pytest
import weft

pd = pytest.importorskip("pandas")
pytest.importorskip("sklearn")

from sklearn import (  # noqa: E402
    datasets,
    decomposition,
    ensemble,
    linear_model,
    neighbors,
    neural_network,
    preprocessing,
    svm,
    tree,
)
from sklearn.base import clone  # noqa: E402
from sklearn.model_selection import GridSearchCV, train_test_split  # noqa: E402
from sklearn.pipeline import Pipeline, make_pipeline  # noqa: E402

pytestmark = pytest.mark.filterwarnings("ignore::sklearn.exceptions.ConvergenceWarning")

RANDOM = np.random.default_rng(0)
UNIT = RANDOM.uniform(-1, 1, (120, 4))
ROWS = UNIT * [1, 10, 0.1, 3] + [0, 50, 0, -2]
UNSEEN = (ROWS[:12] + ROWS[12:24]) / 2
SCORES = UNIT @ RANDOM.normal(size=(4, 3)) + RANDOM.normal(0, 0.2, (120, 3))
TARGETS = {
    "number": SCORES[:, 0],
    "numbers": SCORES,
    "positive": np.exp(SCORES[:, 0] / 2),
    "two": SCORES[:, 0] > 0,
    "three": np.array(["a", "b", "c"])[SCORES.argmax(axis=1)],
    "labels": SCORES > 0,
}


def fit(estimator, target="number", rows=ROWS):
    estimator = clone(estimator)
    seeds = [name for name in estimator.get_params() if name.endswith("random_state")]
    return estimator.set_params(**dict.fromkeys(seeds, 0)).fit(rows, TARGETS[target])


def scaled(estimator):
    return make_pipeline(preprocessing.StandardScaler(), estimator)


def predict(estimator, rows):
    """What the compiled estimator is to give."""
    methods = ("predict_proba", "decision_function", "predict", "transform")
    method = next(name for name in methods if hasattr(estimator, name))
    results = getattr(estimator, method)(rows).reshape(len(rows), -1)
    if method == "decision_function" and results.shape[1] == 1:
        return np.hstack([-results, results])
    return results


def assert_close(results, expected, bits):
    assert results.shape == expected.shape
    unit = max(1, np.abs(expected).max())
    assert np.abs(results - expected).max() <= unit * 2.0**-bits


def check(estimator, bits=8, **options):
    model = weft.compile(estimator, ROWS, precision=bits, **options)
    assert_close(model.simulate(UNSEEN), predict(estimator, UNSEEN), bits)
    return model


def name(value):
    return value if isinstance(value, str) else " ".join(repr(value).split())


@pytest.mark.parametrize(
    "transformer",
    [
        preprocessing.StandardScaler(),
        preprocessing.StandardScaler(with_mean=False),
        preprocessing.StandardScaler(with_std=False),
        preprocessing.MinMaxScaler((-2, 3)),
        preprocessing.MaxAbsScaler(),
        preprocessing.RobustScaler(),
        preprocessing.RobustScaler(with_centering=False),
        decomposition.PCA(2),
        decomposition.PCA(3, whiten=True),
        decomposition.TruncatedSVD(2),
    ],
    ids=name,
)
def test_transformer(transformer):
    check(fit(transformer), bits=16)


def test_a_scaler_clips():
    scaler = preprocessing.MinMaxScaler(clip=True).fit(UNSEEN[:3])
    check(scaler, bits=6)


@pytest.mark.parametrize(
    ("estimator", "target"),
    [
        (linear_model.LinearRegression(fit_intercept=False), "number"),
        (linear_model.Ridge(), "numbers"),
        (linear_model.MultiTaskLasso(alpha=0.01), "numbers"),
        (linear_model.BayesianRidge(), "number"),
        (linear_model.PoissonRegressor(), "positive"),
        (linear_model.TweedieRegressor(), "number"),
        (linear_model.TweedieRegressor(power=1.5), "positive"),
        (linear_model.LogisticRegression(), "two"),
        (linear_model.LogisticRegression(), "three"),
        (linear_model.RidgeClassifier(), "two"),
        (linear_model.SGDClassifier(), "three"),
        (linear_model.SGDClassifier(loss="log_loss", alpha=0.1), "three"),
        (svm.LinearSVC(), "three"),
        (svm.LinearSVR(), "number"),
        (svm.SVC(kernel="linear"), "two"),
        (svm.SVR(kernel="linear"), "number"),
    ],
    ids=name,
)
def test_linear_model(estimator, target):
    check(fit(scaled(estimator), target), bits=12)


def test_pairs_of_classes_vote():
    check(fit(scaled(svm.SVC(kernel="linear")), "three"), bits=5)


@pytest.mark.parametrize(
    ("estimator", "target"),
    [
        (neural_network.MLPClassifier((5,), "tanh"), "two"),
        (neural_network.MLPClassifier((5, 4), "logistic"), "three"),
        (neural_network.MLPClassifier((5,), "identity"), "labels"),
        (neural_network.MLPRegressor(hidden_layer_sizes=(5,)), "numbers"),
    ],
    ids=name,
)
def test_network(estimator, target):
    check(fit(scaled(estimator), target))


FEW = {"n_estimators": 3, "max_depth": 2}


@pytest.mark.parametrize(
    ("estimator", "target"),
    [
        (tree.DecisionTreeClassifier(max_depth=5), "three"),
        (tree.DecisionTreeRegressor(max_depth=1), "numbers"),
        (ensemble.RandomForestClassifier(**FEW), "two"),
        (ensemble.ExtraTreesRegressor(**FEW), "number"),
        (ensemble.GradientBoostingClassifier(**FEW), "three"),
        (ensemble.GradientBoostingClassifier(**FEW, loss="exponential"), "two"),
        (ensemble.GradientBoostingRegressor(**FEW, init="zero"), "number"),
        (ensemble.HistGradientBoostingClassifier(max_iter=2, max_depth=2), "two"),
        (ensemble.HistGradientBoostingRegressor("gamma", max_iter=1), "positive"),
        (
            make_pipeline(
                decomposition.PCA(3), tree.DecisionTreeRegressor(max_depth=2)
            ),
            "number",
        ),
    ],
    ids=name,
)
def test_trees(estimator, target):
    check(fit(estimator, target), bits=6)


def test_a_tree_without_a_split_is_its_mean():
    check(fit(tree.DecisionTreeRegressor(min_samples_split=1000)))


def test_a_tree_compares_in_float32():
    # Here float32 has only even numbers. The threshold lies at 5, between the rows
    # 0 and 10, but 4.9 counts as 4 and 5.1 as 6. With the rows 0 and 8, it lies at
    # 4, and 4.9 still goes left.
    base = 2.0**24
    stump = tree.DecisionTreeRegressor().fit(base + np.array([[0], [8]]), [0, 1])
    rows = base + np.array([[3.9], [4.5], [5.5]])
    assert stump.predict(rows).tolist() == [0, 0, 1]
    samples = base + np.linspace(0, 8, 32)[:, None]
    model = weft.compile(stump, samples, precision=6, ranges=(base, base + 8))
    assert_close(model.simulate(rows), predict(stump, rows), 6)


def test_only_a_tie_on_the_path_is_refused():
    rows = RANDOM.uniform(0, 1, (200, 3))
    classes = np.where(rows[:, 0] > 0.5, rows[:, 1] > 0.5, 2 * (rows[:, 2] > 0.5))
    estimator = tree.DecisionTreeClassifier(max_depth=2).fit(rows, classes)
    nodes = estimator.tree_
    right = nodes.children_right[0]
    assert nodes.feature[0] != nodes.feature[right]
    row = np.full((1, 3), 0.2)
    row[0, nodes.feature[right]] = nodes.threshold[right]

    model = weft.compile(estimator, rows, precision=8)
    row[0, nodes.feature[0]] = 0.05
    assert_close(model.simulate(row), predict(estimator, row), 8)
    row[0, nodes.feature[0]] = 0.95
    with pytest.raises(weft.Error, match="tie"):
        model.simulate(row)


@pytest.mark.parametrize("resolution", [1, 0.1])
@pytest.mark.parametrize("scaler", ["passthrough", preprocessing.StandardScaler()])
def test_rounded_features_never_tie(resolution, scaler):
    # The samples are even multiples, so every threshold is an odd one.
    steps = 2 * (10 * UNIT).round()
    pipeline = make_pipeline(scaler, tree.DecisionTreeClassifier(max_depth=3))
    estimator = fit(pipeline, "three", steps * resolution)
    model = weft.compile(estimator, steps * resolution, precision=6)
    rows = (steps[:40] + 1) * resolution
    assert_close(model.simulate(rows), predict(estimator, rows), 6)
    with pytest.raises(weft.Error, match="multiple"):
        model.simulate(rows + resolution / 4)


@pytest.mark.parametrize("scaler", ["passthrough", preprocessing.StandardScaler()])
@pytest.mark.parametrize(
    "trees",
    [
        ensemble.RandomForestClassifier(3, max_depth=4),
        ensemble.HistGradientBoostingClassifier(max_iter=3, max_depth=3),
    ],
)
def test_each_column_has_its_own_resolution(scaler, trees):
    even = 2 * (10 * UNIT).round()
    names = ["age", "length", "real", "other"]
    seen, unseen = (
        pd.DataFrame(
            np.c_[steps[:, 0] + 40, steps[:, 1] / 10, UNIT[:, 2:]], None, names
        )
        for steps in (even, even - np.sign(even))
    )
    estimator = fit(make_pipeline(scaler, trees), "three", seen)
    model = weft.compile(estimator, seen, precision=12)
    if isinstance(trees, ensemble.HistGradientBoostingClassifier):
        # Its thresholds may lie between 3 / 10 and 3 * 0.1, where they still tie.
        unseen["length"] = seen["length"]
    rows = unseen[20:50]
    assert_close(model.simulate(rows), predict(estimator, rows), 12)
    with pytest.raises(weft.Error, match=r"'age'.*resolution 1 of column 0"):
        model.simulate(rows.assign(age=40.5))


def test_significant_digits_leave_room_for_a_smaller_value():
    # The samples run from 10.0 to 25.8 in steps of 0.2.
    rows = np.arange(100, 260, 2)[:, None] / 10
    stump = tree.DecisionTreeClassifier().fit(rows, rows[:, 0] > 15)
    model = weft.compile(stump, rows, precision=8, ranges=(5, 30))
    unseen = np.array([[9.87], [15.09], [15.1], [15.11]])
    assert_close(model.simulate(unseen), predict(stump, unseen), 8)


@pytest.mark.parametrize("first", ["passthrough", scaled("passthrough")])
def test_names_come_from_the_first_real_step(first):
    frame = pd.DataFrame(UNIT, columns=list("abcd"))
    pipeline = make_pipeline(make_pipeline("passthrough", first), linear_model.Ridge())
    estimator = fit(pipeline, rows=frame)
    model = weft.compile(estimator, frame[list("dcba")])
    assert_close(model.simulate(frame[:3]), predict(estimator, frame[:3]), 16)


def test_a_search_stands_for_its_best_estimator():
    search = GridSearchCV(scaled(linear_model.Ridge()), {"ridge__alpha": [1e3, 1]})
    with pytest.raises(weft.Error, match="no best estimator"):
        weft.compile(search, ROWS)
    check(fit(search), bits=16)


def test_the_report_names_the_estimator_and_its_step():
    pipeline = Pipeline([("classify", linear_model.LogisticRegression())])
    report = weft.compile(fit(pipeline, "two"), ROWS).report
    assert "LogisticRegression" in str(report)
    assert "classify" in [layer.name for layer in report.layers]


def test_affine_steps_become_one():
    inner = make_pipeline(preprocessing.RobustScaler(), "passthrough")
    pipeline = Pipeline(
        [
            ("prepare", inner),
            ("nothing", None),
            ("project", decomposition.PCA(3)),
            ("classify", linear_model.LogisticRegression()),
        ]
    )
    model = check(fit(pipeline, "two"), bits=16)
    alone = check(fit(linear_model.LogisticRegression(), "two"), bits=16)
    assert model.report.key_switches == alone.report.key_switches


def test_a_frame_is_read_by_name():
    names = ['a "b"', "\\22\n!", " größe", "<b>"]
    frame = pd.DataFrame(ROWS, columns=names)
    estimator = fit(scaled(linear_model.LogisticRegression()), "three", frame)
    model = weft.compile(estimator, frame[names[::-1]])
    rows = frame.iloc[:3].copy()
    assert_close(model.run(rows[names[::-1]]), estimator.predict_proba(rows), 16)
    rows.loc[1, " größe"] = 100
    with pytest.raises(weft.Error, match="'größe'"):
        model.run(rows)


def test_batches_of_trees():
    estimator = fit(ensemble.GradientBoostingClassifier(**FEW), "two")
    check(estimator, bits=6, batch=5)
    # So many rows leave no slots for copies of a comparison.
    check(estimator, bits=6, batch=2048)


def test_unsupported_steps_are_listed_at_once():
    class Doubled(preprocessing.StandardScaler):
        def transform(self, rows):
            return 2 * rows

    pipeline = make_pipeline(
        make_pipeline(preprocessing.Normalizer()),
        Doubled(),
        decomposition.PCA(),
        svm.SVC(),
    )
    with pytest.raises(weft.Error, match="3 steps") as refusal:
        weft.compile(pipeline.fit(ROWS, TARGETS["two"]), ROWS)
    for words in ("'pipeline__normalizer'", "Doubled", "kernel='rbf'"):
        assert words in str(refusal.value)


@pytest.mark.parametrize(
    ("estimator", "target", "words"),
    [
        (neighbors.KNeighborsClassifier(), "two", "KNeighborsClassifier"),
        (linear_model.SGDClassifier(loss="modified_huber"), "two", "modified_huber"),
        (svm.SVC(kernel="linear", decision_function_shape="ovo"), "three", "ovo"),
        (tree.DecisionTreeClassifier(), "labels", "several outputs"),
        (
            ensemble.GradientBoostingRegressor(**FEW, init=linear_model.Ridge()),
            "number",
            "init",
        ),
    ],
    ids=name,
)
def test_unsupported_setting(estimator, target, words):
    with pytest.raises(weft.Error, match=words):
        weft.compile(fit(estimator, target), ROWS)


def test_bad_estimators_and_samples():
    with pytest.raises(weft.Error, match=r"'ridge'.*not fitted"):
        weft.compile(scaled(linear_model.Ridge()), ROWS)
    ridge = fit(linear_model.Ridge())
    with pytest.raises(weft.Error, match="fitted on 4 features"):
        weft.compile(ridge, ROWS[:, :3])
    with pytest.raises(weft.Error, match=r"(?i)nan"):
        weft.compile(ridge, np.vstack([ROWS, [0, np.nan, 0, 0]]))
    ridge.coef_[0] = np.inf
    with pytest.raises(weft.Error, match="not all finite"):
        weft.compile(ridge, ROWS)


@pytest.fixture(scope="module")
def cancer():
    rows, classes = datasets.load_breast_cancer(return_X_y=True)
    return train_test_split(rows, classes, random_state=0)


@pytest.mark.parametrize(
    ("classifier", "agreement", "key_bytes"),
    [
        (linear_model.LogisticRegression(), None, 2e6),
        (neural_network.MLPClassifier((32, 16), random_state=0), 0.99, 200e6),
        (
            ensemble.GradientBoostingClassifier(n_estimators=20, random_state=0),
            0.99,
            1e9,
        ),
    ],
    ids=["logistic", "network", "trees"],
)
def test_keys_for_a_table(cancer, classifier, agreement, key_bytes):
    seen, unseen, classes, _ = cancer
    estimator = scaled(classifier).fit(seen, classes)
    model = weft.compile(estimator, seen, agreement=agreement)
    assert model.report.key_bytes <= key_bytes
    assert model.report.bootstraps == 0
    assert agreement or model.report.input_bytes <= 100e3
    rows = unseen[:20]
    assert (model.simulate(rows).argmax(axis=1) == estimator.predict(rows)).all()


def test_many_rows_cost_little_more_than_one(cancer):
    seen, unseen, classes, _ = cancer
    estimator = scaled(linear_model.LogisticRegression()).fit(seen, classes)
    one, many = (weft.compile(estimator, seen, batch=n) for n in (1, 4096))
    assert many.report.milliseconds < 20 * one.report.milliseconds
    assert_close(many.run(unseen), estimator.predict_proba(unseen), 16)
