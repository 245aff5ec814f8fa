// The map from above. The robot faces up, and the rings are a metre apart.

const AHEAD = 4; // m
const BEHIND = 1; // m

function drawMap(canvas, { obstacles = [], people = [], target = [] }) {
  const pen = canvas.getContext("2d");
  const span = AHEAD + BEHIND;
  const scale = canvas.height / span;
  // From here on x is ahead and y is to the left, in metres.
  pen.setTransform(0, -scale, -scale, 0, canvas.width / 2, AHEAD * scale);
  const circle = ([x, y], radius) => {
    pen.beginPath();
    pen.arc(x, y, radius, 0, 2 * Math.PI);
  };
  const dots = (places, radius, colour) => {
    pen.fillStyle = colour;
    for (const place of places) {
      circle(place, radius);
      pen.fill();
    }
  };
  Object.assign(pen, { fillStyle: "#20252e", strokeStyle: "#3a4250", lineWidth: 0.03 });
  pen.fillRect(-BEHIND, -span / 2, span, span);
  for (let radius = 1; radius <= AHEAD; radius += 1) {
    circle([0, 0], radius);
    pen.stroke();
  }
  dots(obstacles, 0.085, "#8b94a3");
  dots(people, 0.22, "#4db8ff");
  dots(target, 0.22, "#3ddc68");
  pen.fillStyle = "#f2f4f7";
  pen.fill(new Path2D("M 0.3 0 L -0.2 0.22 L -0.08 0 L -0.2 -0.22 Z"));
}
