"""What `hui.compare` returns. Drawing needs matplotlib, which is loaded only for that."""

from pathlib import Path

from hui_framework.experiments.findings import Findings
lazy from hui_framework.experiments.figures import draw_all
lazy from hui_framework.experiments.report import render_html, write_report


class Comparison(Findings):
    """The findings of an experiment. They print as text, and show their figures in a notebook."""

    def write(self, folder: str | Path) -> None:
        """Write results.csv, report.html, table.tex and the figures into `folder`."""
        write_report(self, Path(folder))

    def _repr_html_(self) -> str:
        return render_html(self, draw_all(self), whole_page=False)
