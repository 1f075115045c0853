"""A synthetic study with simulated raters."""
