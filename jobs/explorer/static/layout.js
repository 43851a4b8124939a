// Places the nodes of a graph, so that each sense has an area and no two nodes overlap.

export const HEIGHT = 24; // of a node
const STEPS = 300;

const clamp = (value, least, most) => Math.min(Math.max(value, least), most);

/** Each sense gets a slice of the area in proportion to its nodes, by halving the longer side. */
function assignHomes(groups, x, y, width, height) {
  const size = (some) => some.reduce((sum, group) => sum + group.length + 1.5, 0);
  if (groups.length === 1) {
    groups[0].forEach((node, i) => {
      const [radius, angle] = [0.4 * Math.sqrt(i / groups[0].length), i * 2.4]; // a sunflower: the best in the middle
      node.home = { x: x + width / 2, y: y + height / 2 };
      node.x = node.home.x + radius * width * Math.cos(angle);
      node.y = node.home.y + radius * height * Math.sin(angle);
    });
    return;
  }
  let cut = 1;
  while (cut < groups.length - 1 && size(groups.slice(0, cut + 1)) <= size(groups) / 2) cut++;
  const [first, rest] = [groups.slice(0, cut), groups.slice(cut)];
  const share = size(first) / size(groups);
  if (width > 1.2 * height) {
    assignHomes(first, x, y, width * share, height);
    assignHomes(rest, x + width * share, y, width * (1 - share), height);
  } else {
    assignHomes(first, x, y, width, height * share);
    assignHomes(rest, x, y + height * share, width, height * (1 - share));
  }
}

/** Moves two nodes apart. */
function shift(a, b, dx, dy) {
  a.x -= dx;
  a.y -= dy;
  b.x += dx;
  b.y += dy;
}

/** Links pull, nodes push, and both fade until only overlaps are left to resolve. Nothing is random. */
function settle(nodes, links, width, height) {
  const room = (width * height) / nodes.length;
  for (let step = 0; step < STEPS; step++) {
    const heat = Math.max(1 - step / (0.7 * STEPS), 0);
    for (const [a, b] of links) {
      const pull = heat * (a.sense === b.sense ? -0.012 : -0.001);
      shift(a, b, pull * (b.x - a.x), pull * (b.y - a.y));
    }
    nodes.forEach((a, i) => {
      for (const b of nodes.slice(i + 1)) {
        const [dx, dy] = [b.x - a.x || 0.1, b.y - a.y || 0.1];
        const squared = Math.max(dx * dx + dy * dy, 100);
        const push = (heat * 0.03 * Math.min(room, 9000) * Math.exp(-squared / (4 * room))) / squared;
        shift(a, b, push * dx, push * dy);
        const [across, down] = [(a.width + b.width) / 2 + 5 - Math.abs(dx), HEIGHT + 5 - Math.abs(dy)];
        if (across <= 0 || down <= 0 || step < STEPS / 4) continue;
        if (across < down) shift(a, b, (Math.sign(dx) * across) / 2, 0);
        else shift(a, b, 0, (Math.sign(dy) * down) / 2);
      }
    });
    for (const node of nodes) {
      node.x = clamp(node.x + heat * 0.04 * (node.home.x - node.x), node.width / 2 + 3, width - node.width / 2 - 3);
      node.y = clamp(node.y + heat * 0.04 * (node.home.y - node.y), HEIGHT / 2 + 3, height - HEIGHT / 2 - 3);
    }
  }
}

/** Gives each node its `x` and `y`. */
export function layOut(nodes, links, width, height) {
  const senses = [...new Set(nodes.map((node) => node.sense))];
  const groups = senses.map((sense) => nodes.filter((node) => node.sense === sense));
  assignHomes(groups, 0, 0, width, height);
  settle(nodes, links, width, height);
}
