"""Write three of scikit-learn's bundled data sets as CSV files, in the current folder."""

from sklearn.datasets import load_breast_cancer, load_diabetes, load_wine

for name, load in [("wine", load_wine), ("cancer", load_breast_cancer), ("progression", load_diabetes)]:
    load(as_frame=True).frame.to_csv(f"{name}.csv", index=False)
