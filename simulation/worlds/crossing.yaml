description: Strangers pass between the robot and the person, standing and walking.
room: [[-1.5, -3.5], [13.5, 3.5]]
furniture:
  - {kind: sofa, at: [6, 3]}
  - {kind: shelf, at: [13.2, 0], heading: 90}
  - {kind: table, at: [10.5, -2.6]}
target:
  path: [{at: [1.8, 0], wait: 3}, {at: [4.5, 0], wait: 5}, [7.2, 0.3], {at: [8.5, 0.3], wait: 5}, [12, 0]]
strangers:
  - {starts_at_waypoint: 1, speed: 0.6, path: [[4, 1.8], [4, -2.8]]}
  - {starts_at_waypoint: 2, speed: 0.6, path: [[7.35, -0.45], [7.35, 0.3], [7.5, 2]]}
  - {starts_at_waypoint: 3, speed: 0.5, path: [[8.3, 1.9], [8, 0.3], [8.2, -2.8]]}
