"""What a user would write instead: COUNTS ROWS.npy OUT.tsv. It is told which genes change."""

import sys

import numpy as np
import pandas as pd
from sklearn.mixture import GaussianMixture

counts = pd.read_csv(sys.argv[1], sep="\t", index_col=0)
ratios = np.log(counts[(counts > 0).all(axis=1)])
size_factors = np.exp(ratios.sub(ratios.mean(axis=1), axis=0).median())
logs = np.log1p(counts.iloc[np.load(sys.argv[2])] / size_factors)
genes = logs.sub(logs.mean(axis=1), axis=0).div(logs.std(axis=1), axis=0).to_numpy()

fits = [GaussianMixture(n, covariance_type="diag", n_init=5).fit(genes) for n in range(2, 7)]
posteriors = min(fits, key=lambda fit: fit.bic(genes)).predict_proba(genes)
table = pd.DataFrame(posteriors, index=logs.index)
table.insert(0, "cluster", posteriors.argmax(axis=1) + 1)
table.to_csv(sys.argv[3], sep="\t")
