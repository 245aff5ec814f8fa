description: Out of one room, along a hall and into another, through two doors 0.8 m wide.
room: [[-1.5, -2.2], [9, 5.2]]
walls:
  - [[3.8, -2.2], [3.8, 0.2]]
  - [[3.8, 1.1], [3.8, 5.2]]
  - [[5.3, -2.2], [5.3, 3.3]]
  - [[5.3, 4.2], [5.3, 5.2]]
furniture:
  - {kind: sofa, at: [1.5, -1.6], heading: 180}
  - {kind: table, at: [1.5, 3]}
  - {kind: shelf, at: [8.7, 2], heading: 90}
target:
  speed: 0.6
  path: [{at: [1.8, 0], wait: 3}, [3.1, 0.65], [4.55, 0.65], [4.55, 3.75], [6.3, 3.75], [6.6, 0.5]]
