"""The 2012 paper's experiment: temporal grounding and condition attribution, by classifiers on four feature sets."""
