"""Time hui against SPMF and against its own targets. Prints the tables of docs/performance.md."""

import against_spmf
import costs
from common import parse_options

SECTIONS = {section.__name__: section for section in (*against_spmf.SECTIONS, *costs.SECTIONS)}

if __name__ == "__main__":
    chosen = parse_options(__doc__, list(SECTIONS))
    for section in chosen.only:
        SECTIONS[section](chosen)
