"""Tables and charts, each defined once and rendered to every form.

    table = Table("scores", "Scores", "What it shows.", ["Algorithm", "F1"], [["negex", estimate]])

`pages.present(table, ...)` gives what templates/reports/exhibit.html shows, with static/reports/exhibits.css.
`files.download(table, "csv", study.slug)` gives a response. `assertion.exhibits` writes the JSON and the plain text.
"""

from assertion.exhibits import Cell, Chart, Count, Exhibit, Point, PValue, Remark, Table

__all__ = ["Cell", "Chart", "Count", "Exhibit", "PValue", "Point", "Remark", "Table"]
