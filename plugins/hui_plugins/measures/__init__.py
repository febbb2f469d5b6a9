"""The measures, each with the pruning that makes it fast. docs/measures.md defines them."""
