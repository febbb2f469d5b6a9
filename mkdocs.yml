site_name: hui
site_dir: build/site
strict: true
use_directory_urls: false # so that the pages open straight from the folder
theme: {name: readthedocs, highlightjs: false}
validation: {omitted_files: warn, anchors: warn, unrecognized_links: warn}
markdown_extensions: [tables, fenced_code]
plugins:
  - search
  - mkdocstrings:
      handlers:
        python:
          options: {show_root_heading: true, show_root_full_path: false, show_source: false, heading_level: 3}
nav:
  - index.md
  - For analysts: [sales.md, tables.md, mining.md, queries.md, measures.md, scaling.md]
  - For researchers:
      [tutorial.md, algorithms.md, comparing.md, migrating.md, hooks.md, memory.md, structures.md, kit.md]
  - Reference: [api.md, glossary.md, performance.md, paths.md, architecture.md]
