"""Records what scikit-learn and SciPy answer on seeded cases: python record.py > cases.json."""

import json
from typing import Any

import numpy as np
import scipy
import sklearn
from scipy import stats
from sklearn import metrics
from sklearn.mixture import GaussianMixture

rng = np.random.default_rng(8)


def split(scores: Any) -> dict[str, Any]:
    scores = scores.round(5)
    column = scores[:, None]
    mixture = GaussianMixture(
        2, max_iter=100, tol=1e-3, reg_covar=1e-6 * scores.var(), random_state=0
    ).fit(column)
    order = mixture.means_.ravel().argsort()
    high = (mixture.predict(column) == order[1]) & (scores > mixture.means_.min())
    candidates = np.sort(scores)[(len(scores) - 1) * np.arange(10, 191) // 200]
    candidates = candidates[candidates < scores.max()]
    silhouettes = [metrics.silhouette_score(column, scores > c) for c in candidates]
    return {
        "scores": scores.tolist(),
        "mixture": [
            {
                "weight": mixture.weights_[i],
                "mean": mixture.means_[i, 0],
                "variance": mixture.covariances_[i, 0, 0],
            }
            for i in order
        ],
        "high": int(high.sum()),
        "mixtureSilhouette": metrics.silhouette_score(column, high),
        "best": candidates[np.argmax(silhouettes)],
        "bestSilhouette": max(silhouettes),
    }


def comparison(differences: Any) -> dict[str, Any]:
    results = {
        "shapiro": stats.shapiro(differences),
        "t": stats.ttest_rel(differences, np.zeros(len(differences))),
        "wilcoxon": stats.wilcoxon(differences),
    }
    tests = {k: {"statistic": r.statistic, "p": r.pvalue} for k, r in results.items()}
    return {"differences": differences.tolist(), **tests}


def classification(cases: int, classes: int, present: int) -> dict[str, Any]:
    truth = rng.integers(present, size=cases)
    odds = np.exp(rng.normal(size=(cases, classes)) + 1.5 * np.eye(classes)[truth])
    probabilities = (odds / odds.sum(1, keepdims=True)).round(9)
    predicted = probabilities.argmax(1)
    labels = np.arange(classes)

    def rates(average: str) -> dict[str, float]:
        values = metrics.precision_recall_fscore_support(
            truth, predicted, average=average, zero_division=0
        )
        return dict(zip(("precision", "recall", "f1"), values[:3], strict=True))

    def top(k: int) -> Any:
        return metrics.top_k_accuracy_score(truth, probabilities, k=k, labels=labels)

    confusion = metrics.confusion_matrix(truth, predicted, labels=labels)
    return {
        "truth": truth.tolist(),
        "probabilities": probabilities.tolist(),
        "metrics": {
            "accuracy": metrics.accuracy_score(truth, predicted),
            "balanced_accuracy": metrics.balanced_accuracy_score(truth, predicted),
            "top3": top(3),
            "top5": top(5),
            "macro": rates("macro"),
            "weighted": rates("weighted"),
            "log_loss": metrics.log_loss(truth, probabilities, labels=labels),
            "confusion": confusion.tolist(),
        },
    }


recorded = {
    "versions": {"scikit-learn": sklearn.__version__, "scipy": scipy.__version__},
    "splits": [
        split(np.r_[rng.normal(1, 0.2, 90), rng.normal(3, 0.6, 40)]),
        split(np.r_[rng.gamma(4, 0.001, 160), rng.gamma(9, 0.004, 30)]),
        split(np.r_[rng.integers(1, 4, 30), rng.integers(7, 12, 12)].astype(float)),
        split(np.array([0.1, 0.2, 0.25, 0.3, 5])),
    ],
    "comparisons": [
        *(comparison(rng.normal(0.5, 1, n).round(6)) for n in (3, 4, 5, 6, 11, 12, 30)),
        comparison(rng.lognormal(0, 1.5, 10).round(6)),
        comparison(np.array([1.0, -1, 2, 2, 0, 3, 3, -3, 4])),
        comparison(np.array([0.25, 0.25, 0.5])),
    ],
    "classifications": [
        classification(60, 7, 7),
        classification(12, 13, 4),
        classification(20, 3, 3),
    ],
}
print(json.dumps(recorded, separators=(",", ":")))
