description: A furnished room. The person walks through two turns, stops, and walks on.
duration: 30
room: [[-1.5, -2.5], [8, 5]]
furniture:
  - {kind: sofa, at: [3, -1.9], heading: 180}
  - {kind: table, at: [2.4, 1.7]}
  - {kind: chair, at: [1.4, 1.7], heading: 90}
  - {kind: shelf, at: [7.7, 1], heading: 90}
  - {kind: shelf, at: [4, 4.7]}
  - {kind: box, at: [6.8, -1.4]}
  - {kind: chair, at: [7, 4], heading: -40}
target:
  speed: 0.45
  path:
    - {at: [1.9, 0.1], wait: 3}
    - [4.6, -0.1]
    - [5.6, 0.8]
    - {at: [5.7, 2.5], wait: 4}
    - [4.8, 3.4]
    - [1.9, 3.4]
