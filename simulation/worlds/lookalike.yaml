description: A stranger in the same trousers walks alongside the person, then parts from them.
room: [[-1.5, -4], [13, 4]]
furniture:
  - {kind: shelf, at: [12.7, 0], heading: 90}
  - {kind: sofa, at: [4, -3.4], heading: 180}
  - {kind: table, at: [5.5, 3]}
target:
  path: [{at: [1.8, 0], wait: 3}, [3.2, 0], [7.5, 0], [9.3, -1.4], [11.5, -2.2]]
strangers:
  - {same_trousers: true, starts_at_waypoint: 1, path: [[3.3, 1.1], [4.2, 0.65], [7.5, 0.65], [11.5, 1]]}
