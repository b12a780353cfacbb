"""Learned laws on real tables: the mean over the standard 90/10 splits.

    python benchmarks/laws_on_tables.py TABLE.csv ... [--objectives auto gan ...] [--splits 3]

A table's last column is its output. The objectives "ngboost" and "forest" are peers, which need the
packages ngboost and quantile-forest in an environment of their own. With no table, it times a
made-up one of 100,000 rows by 20 inputs.
"""

import argparse
import time
from pathlib import Path

import numpy as np
import pandas as pd
from scipy.stats import norm

import course_lib as cl

DRAWS = 200
LEVELS = (np.arange(DRAWS) + 0.5) / DRAWS
LARGE_ROWS, LARGE_INPUTS = 111_111, 20  # of which nine tenths train
MOST_SCORED = 1000  # rows of a split


def standard_splits(rows, count):
    """Those of Hernández-Lobato and Adams (2015), which later papers reuse."""
    rng = np.random.RandomState(1)
    for _ in range(count):
        yield np.split(rng.choice(rows, rows, replace=False), [round(0.9 * rows)])


def large_table():
    rng = np.random.default_rng(0)
    x = rng.uniform(-1, 1, (LARGE_ROWS, LARGE_INPUTS))
    noise = np.exp(x[:, 3]) * rng.exponential(size=LARGE_ROWS) / 3
    return pd.DataFrame(x).assign(y=np.sin(3 * x[:, 0]) + x[:, 1] * x[:, 2] + noise)


class Peer:
    """One of the peers, near its defaults, behind the two methods that are scored."""

    def __init__(self, name, x, y):
        self.name, self.columns = name, pd.get_dummies(x).columns
        self.model = getattr(self, name)(self.numbers(x), y)

    def numbers(self, x):
        return pd.get_dummies(x).reindex(columns=self.columns, fill_value=0).to_numpy(float)

    def forest(self, x, y):
        from quantile_forest import RandomForestQuantileRegressor

        return RandomForestQuantileRegressor(300, random_state=0).fit(x, y)

    def ngboost(self, x, y):
        """A fifth of the rows choose the number of trees, and then all the rows are used."""
        from ngboost import NGBRegressor

        cut, options = int(0.8 * len(y)), {"verbose": False, "random_state": 0}
        trial = NGBRegressor(n_estimators=2000, **options)
        trial.fit(x[:cut], y[:cut], X_val=x[cut:], Y_val=y[cut:], early_stopping_rounds=50)
        return NGBRegressor(n_estimators=trial.best_val_loss_itr + 1, **options).fit(x, y)

    def quantile(self, x, levels):
        if self.name == "forest":
            return self.model.predict(self.numbers(x), quantiles=list(levels))
        law = self.model.pred_dist(self.numbers(x))
        return norm.ppf(levels, law.loc[:, None], law.scale[:, None])

    def interval(self, x):
        return self.quantile(x, [0.05, 0.95])

    def sample(self, x, seed, count):
        chosen = np.random.default_rng(seed).integers(DRAWS, size=(len(x), count))
        return np.take_along_axis(self.quantile(x, LEVELS), chosen, axis=1)


def measure(objective, table, train, test):
    """The CRPS, the share inside the 90% interval, and the processor seconds of the fit."""
    x, y, test = table.iloc[:, :-1], table.iloc[:, -1].to_numpy(float), test[:MOST_SCORED]
    fit = Peer if objective in ("ngboost", "forest") else cl.fit_conditional
    start = time.process_time()
    model = fit(objective, x.iloc[train], y[train])
    seconds = time.process_time() - start
    low, high = model.interval(x.iloc[test]).T
    crps = cl.crps(y[test], model.sample(x.iloc[test], seed=0, count=DRAWS))
    return crps, np.mean((low <= y[test]) & (y[test] <= high)), seconds


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("tables", nargs="*", type=Path)
    parser.add_argument("--objectives", nargs="+", default=["auto"])
    parser.add_argument("--splits", type=int, default=3)
    arguments = parser.parse_args()
    tables = {path.stem: pd.read_csv(path) for path in arguments.tables}
    rows = []
    for name, table in (tables or {"large": large_table()}).items():
        for objective in arguments.objectives:
            splits = standard_splits(len(table), arguments.splits)
            crps, covered, seconds = np.mean(
                [measure(objective, table, *s) for s in splits], axis=0
            )
            rows.append([name, objective, f"{crps:.4g}", f"{covered:.1%}", seconds])
    print(cl.Table(["table", "objective", "CRPS", "90% covers", "seconds"], rows))


if __name__ == "__main__":
    main()
