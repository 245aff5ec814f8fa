description: The person hurries round a corner and leaves for good, while a stranger stays.
ending: stopped
room: [[-1.5, -2.5], [11.5, 4.5]]
walls:
  - [[-1.5, 1.5], [8, 1.5], [8, 4.5]]
furniture:
  - {kind: sofa, at: [4.5, -1.9], heading: 180}
  - {kind: shelf, at: [11.2, 3], heading: 90}
target:
  leaves: true
  path: [{at: [1.8, 0], wait: 3}, [7, 0.5], {at: [8.7, 0.8], speed: 1.2}, {at: [8.6, 4], speed: 1.2}]
strangers:
  - path: [[10.2, 1.2]]
