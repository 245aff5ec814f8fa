description: The person goes down a stairwell, where the robot cannot follow.
ending: stopped
room: [[-1.5, -2.5], [12.5, 2.5]]
stairwell: [[9.4, -0.9], [12.2, 0.9]]
furniture:
  - {kind: sofa, at: [4, 1.9]}
  - {kind: table, at: [5.5, -1.8]}
target:
  leaves: true
  path: [{at: [1.8, 0], wait: 3}, [5, 0.4], [8.8, 0], [12, 0]]
