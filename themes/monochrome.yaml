# No colours. Every other theme looks like this on a terminal without them, and under NO_COLOR.
roles:
  title: bold
  heading: bold
  focus: bold underline
  faint: dim
  key: bold
  cursor: reverse default
  match: bold underline
  warning: bold
  inferred: italic
  slower: underline
  heat-3: bold
  heat-4: bold
