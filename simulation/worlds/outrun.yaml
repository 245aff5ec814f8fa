description: The person walks faster than the robot can drive, then waits.
most_behind: 50
room: [[-1.5, -2.5], [15, 2.5]]
furniture:
  - {kind: sofa, at: [5, 1.9]}
  - {kind: table, at: [8, -1.7]}
  - {kind: shelf, at: [14.7, 0], heading: 90}
target:
  path: [{at: [1.8, 0], wait: 3}, [4, 0], {at: [11.5, 0.5], speed: 1.2, wait: 5}, [13, 0]]
