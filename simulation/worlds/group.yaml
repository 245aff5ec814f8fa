description: The person joins a group, steps behind one of them, and leaves to the side.
room: [[-1.5, -4], [14, 4]]
furniture:
  - {kind: shelf, at: [13.7, 0], heading: 90}
  - {kind: sofa, at: [3, 3.4]}
target:
  speed: 0.55
  path:
    - {at: [1.8, 0], wait: 3}
    - {at: [8, -0.1], wait: 2}
    - [8.9, -0.05]
    - {at: [9.2, 0.65], wait: 2}
    - [9.4, 2]
    - [10.5, 3]
strangers:
  - path: [[8.4, 0.55]]
  - path: [[8.5, -0.8]]
  - path: [[9.8, -0.5]]
