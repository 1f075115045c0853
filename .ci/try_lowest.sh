#!/usr/bin/env bash
# Run a few tests with each dependency at the lowest release that requirements.txt allows. Usage: try_lowest.sh FOLDER
set -euo pipefail
uv=${UV:-.venv/bin/uv}
export UV_SYSTEM_CERTS=true

"$uv" venv --quiet --python "${PYTHON:-.venv/bin/python}" "$1"
"$uv" pip install --quiet --python "$1" --resolution lowest-direct --requirement requirements.txt \
  'hypothesis>=6.100' 'pandas>=2.1.4' 'polars>=1.0' 'pyarrow>=17'
# A cross-section: files, tables, training, the neural labeler, pages, jobs, statistics and the API.
"$1/bin/python" -m pytest --quiet -p no:cacheprovider \
  tests/assertion/{concepts/test_loading,formats/test_tables,learning/test_features,pipelines/test_frames}.py \
  tests/assertion/learning/test_model.py::test_the_file_holds_no_word_of_the_notes_and_loads_the_same \
  tests/annotator/{corpus/test_try_it,jobs/test_jobs,reports/test_scores}.py
