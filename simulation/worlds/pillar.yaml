description: The person hurries ahead and is hidden behind a wide pillar for about 3 s.
room: [[-1.5, -3.5], [11, 4]]
furniture:
  - {kind: pillar, at: [5, 0], size: [0.7, 1.2, 2.4]}
  - {kind: shelf, at: [10.7, 1], heading: 90}
  - {kind: sofa, at: [3, 3.4]}
target:
  path:
    - {at: [1.8, 0], wait: 3}
    - [3.2, -0.5]
    - {at: [4.5, -1.2], speed: 1}
    - {at: [5.9, -1.1], speed: 1}
    - {at: [6, 0], speed: 1, wait: 1}
    - [6.2, 1.4]
    - [9.5, 2]
