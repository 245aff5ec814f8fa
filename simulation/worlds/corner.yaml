description: A corridor 1.6 m wide, with two sharp turns that take the person out of sight.
room: [[-1.2, -0.8], [10, 5]]
walls:
  - [[-1.2, 0.8], [4.2, 0.8], [4.2, 5]]
  - [[5.8, -0.8], [5.8, 3.4], [10, 3.4]]
furniture:
  - {kind: shelf, at: [9.7, 4.2], heading: 90}
target:
  path: [{at: [1.8, 0], wait: 3}, [4.85, 0.1], {at: [4.9, 1.8], speed: 0.8}, [5.1, 4.1], {at: [6.8, 4.15], speed: 0.8}, [8.3, 4.2]]
