# The full protocol with no download: table 3 runs on scikit-learn's 8×8 digits, and says so.
name: quick
include: [pisigma, sinc, diabetes, digits]
experiments: # The other readings use just `seeds` seeds.
  pisigma: {reading_seeds: 0}
  sinc: {reading_seeds: 0}
