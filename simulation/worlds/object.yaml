description: A moving case, chosen by box, passes a person who stands still.
room: [[-1.5, -3], [12, 3.5]]
furniture:
  - {kind: sofa, at: [4, -2.4], heading: 180}
  - {kind: box, at: [8, 1.4]}
  - {kind: shelf, at: [11.7, 0], heading: 90}
target:
  kind: object
  path: [{at: [1.8, 0], wait: 3}, [4.5, 0.5], [7.5, -0.7], [10, -0.4], [10.6, 1.5]]
strangers:
  - path: [[5.5, 1.5]]
