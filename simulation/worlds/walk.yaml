description: An open room, with gentle turns and a stop.
room: [[-1.5, -3], [9, 5.5]]
furniture:
  - {kind: sofa, at: [3.5, -2.4], heading: 180}
  - {kind: table, at: [3.2, 2]}
  - {kind: chair, at: [2.2, 2], heading: 90}
  - {kind: shelf, at: [8.7, 1], heading: 90}
  - {kind: box, at: [7.8, -1.8]}
target:
  path: [{at: [1.8, 0], wait: 3}, [4, -0.6], [6, -0.2], {at: [7, 1.5], wait: 2}, [6.6, 3.4], [4.2, 4.2]]
