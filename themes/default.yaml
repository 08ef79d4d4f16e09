# The terminal's own colours. Figures keep to those that read well on both dark and light
# backgrounds: yellow fades on white, and blue on black.
base: monochrome
roles:
  key: cyan
  focus: bold underline cyan
  match: black on yellow
  warning: bold magenta
  inferred: italic cyan
  faster: green
  slower: red
  heat-2: magenta
  heat-3: red
  heat-4: bold red
  category-exe: green
  category-mpi: magenta
  category-omp: cyan
  category-tbb: cyan
  category-math: bold green
  category-system: red
  category-pthread: cyan
  category-io: red
  category-string: magenta
  category-memory: magenta
  category-user: bold cyan
