# Never sets red against green: faster is blue and slower is orange, and heat also grows in weight.
# The shades are mid-tones, so that they read on both dark and light backgrounds.
base: monochrome
roles:
  focus: [bold underline 32, bold underline cyan]
  key: [32, cyan]
  match: [16 on 220, black on yellow]
  warning: [bold 166, bold yellow]
  faster: [32, cyan]
  slower: [166, underline yellow]
  heat-2: 136
  heat-3: [166, yellow]
  heat-4: [bold 166, bold yellow]
  category-exe: [32, cyan]
  category-mpi: [166, yellow]
  category-omp: [136, yellow]
  category-tbb: [136, yellow]
  category-math: [bold 32, bold cyan]
  category-pthread: [136, yellow]
  category-io: [italic 166, italic yellow]
  category-string: [italic 32, italic cyan]
  category-memory: [italic 32, italic cyan]
  category-user: bold
