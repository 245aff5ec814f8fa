description: The person turns, walks at the robot, and goes on past it.
room: [[-2.5, -3], [8, 3]]
furniture:
  - {kind: sofa, at: [3, 2.4]}
  - {kind: shelf, at: [7.7, 0], heading: 90}
  - {kind: table, at: [-1.4, -2]}
target:
  path: [{at: [1.8, 0], wait: 3}, {at: [6.2, 0], wait: 3}, [3.2, 0.2], [0.4, 0.6]]
