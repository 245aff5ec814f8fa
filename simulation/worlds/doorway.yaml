description: Two doors 0.8 m wide, neither of them straight ahead.
room: [[-1.5, -3], [12, 3]]
walls:
  - [[4.5, -3], [4.5, 0.35]]
  - [[4.5, 1.25], [4.5, 3]]
  - [[8.5, -3], [8.5, -1.45]]
  - [[8.5, -0.55], [8.5, 3]]
furniture:
  - {kind: table, at: [2.6, -1.9]}
  - {kind: sofa, at: [6.6, 2.4]}
  - {kind: shelf, at: [11.7, -1], heading: 90}
target:
  path: [{at: [1.8, 0], wait: 3}, [3.8, 0.8], [5.2, 0.8], [6.4, -0.6], [7.8, -1], [9.2, -1], [10.8, 0.4]]
