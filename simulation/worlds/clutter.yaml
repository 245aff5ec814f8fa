description: Between tables and chairs, and over a box 10 cm high that the robot must go round.
room: [[-1.5, -3], [13, 3]]
furniture:
  - {kind: chair, at: [3, 0.85], heading: 20}
  - {kind: table, at: [3.4, 1.7]}
  - {kind: chair, at: [4, -0.8], heading: 150}
  - {kind: box, at: [6.2, 0.2], size: [0.25, 0.25, 0.1]}
  - {kind: chair, at: [8.4, 0.5], heading: -30}
  - {kind: table, at: [9.6, -1.6]}
  - {kind: chair, at: [10.4, 0.9], heading: 60}
target:
  path: [{at: [1.8, 0], wait: 3}, [3.4, 0], [5, 0.2], [7.2, 0.2], [8.4, -0.35], [9.8, -0.2], [11.8, -0.2]]
