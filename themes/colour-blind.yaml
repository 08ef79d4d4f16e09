# Never sets red against green: faster is blue and slower is orange, and heat also grows in weight.
# The shades are mid-tones, so that they read on both dark and light backgrounds. With 8 colours,
# cyan and red stand in for them.
base: monochrome
roles:
  focus: [bold underline 32, bold underline cyan]
  key: [32, cyan]
  match: [16 on 220, black on yellow]
  warning: [bold 166, bold red]
  faster: [32, cyan]
  slower: [166, red]
  heat-2: 136
  heat-3: [166, red]
  heat-4: [bold 166, bold red]
  category-exe: [32, cyan]
  category-mpi: [166, red]
  category-omp: [136, red]
  category-tbb: [136, red]
  category-math: [bold 32, bold cyan]
  category-pthread: [136, red]
  category-io: [italic 166, italic red]
  category-string: [italic 32, italic cyan]
  category-memory: [italic 32, italic cyan]
  category-user: bold
