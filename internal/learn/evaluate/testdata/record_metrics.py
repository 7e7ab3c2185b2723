"""Print scikit-learn's figures for a few rankings: the content of metrics.json."""

import json

import numpy as np
from numpy.typing import NDArray
from scipy.optimize import brentq
from sklearn.metrics import average_precision_score, roc_auc_score, roc_curve


def figures(scores: NDArray[np.float64], labels: NDArray[np.bool_]) -> dict[str, float]:
    """Measure one ranking, in which NaN is the lowest score."""
    scores = np.nan_to_num(scores, nan=-1e9)
    flagged, caught, _ = roc_curve(labels, scores)
    crossing = brentq(lambda x: 1 - x - np.interp(x, flagged, caught), -1e-15, 1)
    return {
        "auc": roc_auc_score(labels, scores),
        "average_precision": average_precision_score(labels, scores),
        "equal_error_rate": crossing,
    }


def main() -> None:
    """Draw each case from a fixed seed."""
    random = np.random.default_rng(1)
    cases = []
    for name, share, shift, digits, unscored in [
        ("distinct scores", 0.4, 1.0, 4, 0.0),
        ("many ties", 0.4, 1.0, 0, 0.0),
        ("frames with no score", 0.3, 1.5, 2, 0.3),
        ("rare anomalies", 0.04, 2.0, 3, 0.0),
        ("worse than chance", 0.5, -1.0, 1, 0.1),
        ("perfect", 0.5, 20.0, 1, 0.0),
        ("nothing scored", 0.3, 0.0, 0, 1.0),
    ]:
        labels = random.random(120) < share
        scores = np.round(random.normal(size=120) + shift * labels, digits)
        scores[random.random(120) < unscored] = np.nan
        case = {
            "name": name,
            "scores": [None if np.isnan(score) else score for score in scores],
            "labels": "".join(str(int(label)) for label in labels),
            "want": figures(scores, labels),
        }
        cases.append(json.dumps(case, separators=(",", ":")))
    print("[\n" + ",\n".join(cases) + "\n]")


if __name__ == "__main__":
    main()
