"""Write a comparison's files. Whatever the user named stays text in each of them."""

import base64
import csv
import io
import platform
from importlib import metadata
from pathlib import Path
from typing import Any

import jinja2
import psutil
import yaml

from hui_framework.experiments.figures import Picture, draw_all
from hui_framework.experiments.findings import Findings, Table
from hui_framework.io.formats import as_spreadsheet_text
from hui_framework.jit.machine_code import processor
from hui_framework.runs.output import make_folder, writing
from hui_framework.support.shown_text import printable

_TEMPLATE = Path(__file__).with_name("report.html")
_LATEX = {
    **{letter: f"\\{letter}" for letter in "&%$#_{}"},
    **{"\\": r"\textbackslash{}", "~": r"\textasciitilde{}", "^": r"\textasciicircum{}"},
    **{"<": r"\textless{}", ">": r"\textgreater{}", "|": r"\textbar{}", "[": "{[}", "*": "{*}"},
}


def write_report(comparison: Findings, folder: Path) -> None:
    pictures = draw_all(comparison)
    files = {
        "results.csv": _csv(comparison.records()).encode(),
        "table.tex": "\n".join(map(_latex, comparison.tables())).encode(),
        "report.html": render_html(comparison, pictures, whole_page=True).encode(),
    }
    for picture in pictures:
        files |= {
            f"figures/{picture.stem}.svg": picture.svg,
            f"figures/{picture.stem}.pdf": picture.pdf,
        }
    make_folder(folder / "figures")
    for name, content in files.items():
        with writing(folder / name) as file:
            file.write(content)


def _csv(records: list[dict[str, Any]]) -> str:
    def cell(value: Any) -> Any:
        return as_spreadsheet_text(value) if isinstance(value, str) else value

    writer = csv.DictWriter(text := io.StringIO(), list(records[0]))
    writer.writeheader()
    writer.writerows({key: cell(value) for key, value in record.items()} for record in records)
    return text.getvalue()


def _latex(table: Table) -> str:
    def line(cells: list[str]) -> str:
        escape = str.maketrans(_LATEX)
        return " & ".join(printable(cell).translate(escape) for cell in cells) + r" \\"

    columns = "l" * table.text_columns + "r" * (len(table.headers) - table.text_columns)
    head = [r"% Needs \usepackage{booktabs}", rf"\begin{{tabular}}{{{columns}}}", r"\toprule"]
    body = [line(table.headers), r"\midrule", *map(line, table.rows)]
    return "\n".join([*head, *body, r"\bottomrule", r"\end{tabular}", ""])


def render_html(comparison: Findings, pictures: list[Picture], whole_page: bool) -> str:
    experiment = comparison.experiment
    template: jinja2.Template = jinja2.Template(_TEMPLATE.read_text("utf-8"), autoescape=True)
    return template.render(
        whole_page=whole_page,
        comparison=comparison,
        experiment=experiment,
        pictures=[
            (picture.caption, base64.b64encode(picture.svg).decode()) for picture in pictures
        ],
        datasets=_dataset_table(comparison),
        configs={
            item.name: yaml.safe_dump(
                item.algorithm.as_document(), sort_keys=False, default_flow_style=None
            )
            for item in experiment.contestants
            if item.algorithm and not item.ablation
        },
        machine=f"the Dask workers {', '.join(comparison.workers)}"
        if comparison.workers
        else _machine(),
    )


def _dataset_table(comparison: Findings) -> Table:
    rows = []
    for dataset in dict.fromkeys(workload.dataset for workload in comparison.experiment.workloads):
        data = dataset.database
        mean = len(data.items) / len(data)
        sizes = f"{len(data):,}", f"{data.item_count:,}", f"{mean:.1f}", f"{data.longest:,}"
        shares = f"{mean / data.item_count:.2%}", f"{(data.utilities < 0).mean():.1%}"
        rows.append([dataset.title, *sizes, *shares])
    headers = ["data", "transactions", "items", "mean length", "longest", "density", "losses"]
    return Table(headers, rows, 1)


def _machine() -> str:
    versions = ", ".join(f"{name} {metadata.version(name)}" for name in ("hui-framework", "numba"))
    return (
        f"{platform.system()} on {platform.machine()} ({processor()[0]}), "
        f"{psutil.cpu_count()} cores, {psutil.virtual_memory().total / 1e9:.0f} GB; "
        f"Python {platform.python_version()}, {versions}"
    )
