"""Writes wine.csv: M. Forina's 178 wines (UCI, CC BY 4.0), from the copy in scikit-learn."""

import numpy as np
from sklearn.datasets import load_wine

wines = load_wine()
np.savetxt("wine.csv", wines.data, "%g", ",", header=",".join(wines.feature_names), comments="")
