"""Files: where data comes from, the SPMF format, and what a reader or a writer must give."""
