#!/usr/bin/env python3
"""Diagnose from an encrypted table, with a scikit-learn pipeline."""

import tempfile

import weft
from sklearn.datasets import load_breast_cancer
from sklearn.linear_model import LogisticRegression
from sklearn.model_selection import train_test_split
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler


def main() -> None:
    table, labels = load_breast_cancer(return_X_y=True, as_frame=True)
    train, test, labels, _ = train_test_split(table, labels, random_state=0)
    pipeline = make_pipeline(StandardScaler(), LogisticRegression()).fit(train, labels)

    # The model's owner compiles it, with the rows that it was trained on.
    model = weft.compile(pipeline, train, batch=256)
    print(model.report)

    with tempfile.TemporaryDirectory() as app:
        model.save(app)
        client = weft.Client(app)
        server = weft.Server(app, client.evaluation_keys())

    # All test rows fit in one batch. The server sees neither them nor the results.
    probabilities = client.decrypt(server.evaluate(client.encrypt(test)))
    same = (probabilities.argmax(axis=1) == pipeline.predict(test)).sum()
    print(f"\n{same} of {len(test)} rows have the clear model's class")


if __name__ == "__main__":
    main()
