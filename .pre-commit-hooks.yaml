- id: stepcheck
  name: stepcheck
  description: Check the derivations in Markdown, LaTeX and notebooks.
  entry: stepcheck check --force-exclude
  language: python
  files: (?i)\.(md|markdown|tex|ipynb|qmd|rmd)$
  require_serial: true # it runs its own processes
