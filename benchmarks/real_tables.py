"""The floor that `diagnose` reports on real tables, beside the errors that stock models reach.

    python benchmarks/real_tables.py TABLE.csv [TABLE.csv ...]

The last column is the output. A linear and a boosted model are fitted to half of the rows, and
diagnosed on the other half. On those same rows, each stock model is cross-validated in five folds
that keep repeated rows together.
"""

import sys
import time
import warnings
from pathlib import Path

import numpy as np
import pandas as pd
from sklearn import ensemble, linear_model
from sklearn.compose import TransformedTargetRegressor
from sklearn.model_selection import GroupKFold, cross_val_predict
from sklearn.neighbors import KNeighborsRegressor
from sklearn.neural_network import MLPRegressor
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler
from sklearn.svm import SVR
from tabulate import tabulate

import course_lib as cl


def scaled(model):
    return TransformedTargetRegressor(
        make_pipeline(StandardScaler(), model), transformer=StandardScaler()
    )


STOCK = {
    "ridge": scaled(linear_model.RidgeCV()),
    "lasso": scaled(linear_model.LassoCV(cv=3)),
    "neighbours": scaled(KNeighborsRegressor()),
    "SVR": scaled(SVR()),
    "network": scaled(MLPRegressor(random_state=0)),
    "forest": ensemble.RandomForestRegressor(random_state=0),
    "extra trees": ensemble.ExtraTreesRegressor(random_state=0),
    "boosting": ensemble.GradientBoostingRegressor(random_state=0),
    "binned boosting": ensemble.HistGradientBoostingRegressor(random_state=0),
}


def measure(path):
    table = pd.read_csv(path)
    table = table.dropna(subset=table.columns[-1]).sample(frac=1, random_state=0)
    x, y = table.iloc[:, :-1], table.iloc[:, -1].to_numpy(float)
    numbers = pd.get_dummies(x, dtype=float)
    X = numbers.fillna(numbers.median()).to_numpy()
    train, held = slice(0, None, 2), slice(1, None, 2)
    twins = np.unique(X[held], axis=0, return_inverse=True)[1]
    folds = list(GroupKFold(5, shuffle=True, random_state=0).split(X[held], groups=twins))
    errors = {
        name: np.mean((y[held] - cross_val_predict(model, X[held], y[held], cv=folds)) ** 2)
        for name, model in STOCK.items()
    }
    best = min(errors, key=errors.get)
    for label, name in [("linear", "ridge"), ("boosted", "binned boosting")]:
        prediction = STOCK[name].fit(X[train], y[train]).predict(X[held])
        start = time.process_time()
        report = cl.diagnose(x[held], y[held], prediction, tolerance=0)
        yield [
            f"{Path(path).stem} ({len(prediction):,} × {x.shape[1]}); {label}",
            f"{report.mean_square:.3g}",
            report.regime,
            f"{report.floor:.3g}".partition(" (")[0],
            f"{errors[best]:.3g}, {best}",
            f"{report.floor.estimate / errors[best]:.2f}",
            f"{time.process_time() - start:.1f}",
        ]


if __name__ == "__main__":
    warnings.simplefilter("ignore")
    rows = [row for path in sys.argv[1:] for row in measure(path)]
    header = ["Table; model", "Error", "Regime", "Floor", "Best stock", "Ratio", "Core seconds"]
    print(tabulate(rows, header, "github", disable_numparse=True))
