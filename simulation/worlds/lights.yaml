description: The light dims and returns, and depth gets holes and drops out.
room: [[-1.5, -3], [12, 3.5]]
furniture:
  - {kind: sofa, at: [4, -2.4], heading: 180}
  - {kind: table, at: [6, 2.4]}
  - {kind: shelf, at: [11.7, 0], heading: 90}
target:
  path: [{at: [1.8, 0], wait: 3}, [4.5, 0.6], [7.5, -0.8], [10, -0.4], [10.6, 1.6]]
light: [{time: 6, level: 1}, {time: 8, level: 0.3}, {time: 14, level: 0.3}, {time: 14.5, level: 1.2}, {time: 20, level: 0.6}]
faults:
  - {kind: depth_holes, time: 9, duration: 4, share: 0.2}
  - {kind: no_depth, time: 15, duration: 1}
  - {kind: depth_holes, time: 19, duration: 0.6, share: 1}
