"""Score verifiers, the pipeline and baselines on record files and public data sets."""
