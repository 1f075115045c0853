"""The labeler inside other people's pipelines: spaCy, and tables from pandas, Polars, Arrow or Spark."""
